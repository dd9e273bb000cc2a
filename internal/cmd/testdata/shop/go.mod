module example.com/shop

go 1.21

require (
	example.com/ledger v0.0.0
	github.com/google/uuid v1.6.0
	github.com/shopspring/decimal v1.4.0
)

replace example.com/ledger => ./ledger
