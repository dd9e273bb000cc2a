module github.com/marshalyard/yard/contrib/echo

go 1.26.0

require (
	github.com/labstack/echo/v4 v4.15.4
	github.com/labstack/echo/v5 v5.4.1
	github.com/marshalyard/yard v0.0.0-20261231034634-a2057dc7acc4
)

require (
	github.com/labstack/gommon v0.5.0 // indirect
	github.com/mattn/go-colorable v0.1.15 // indirect
	github.com/mattn/go-isatty v0.0.22 // indirect
	github.com/valyala/bytebufferpool v1.0.0 // indirect
	github.com/valyala/fasttemplate v1.2.2 // indirect
	golang.org/x/crypto v0.57.0 // indirect
	golang.org/x/net v0.58.0 // indirect
	golang.org/x/sys v0.50.0 // indirect
	golang.org/x/text v0.44.0 // indirect
	golang.org/x/time v0.15.0 // indirect
)

// This holds only inside a clone. Elsewhere the version above counts, so it must name a real commit.
replace github.com/marshalyard/yard => ../..
