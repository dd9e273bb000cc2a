package main

type receipt struct {
	Cents int64 `json:"cents"`
}

func main() { println(receipt{}.Cents) }
