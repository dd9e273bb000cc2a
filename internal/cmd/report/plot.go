package report

import (
	"bytes"
	"cmp"
	"html/template"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/marshalyard/yard/internal/lab"
)

// A chart is a drawing that is ready for the page.
type chart struct {
	Title, Caption string
	SVG            template.HTML // SVG is empty if there was nothing to draw.
}

type drawing interface{ draw() (chart, error) }

// A chart is narrow enough to be read on a phone.
const (
	chartWidth vg.Length = 320
	lineHeight vg.Length = 13
)

var (
	chartFont = font.Font{Typeface: "Liberation", Variant: "Sans", Size: 9}
	gridLine  = draw.LineStyle{Color: color.Gray{Y: 215}, Width: 0.25}
	shade     = color.RGBA{242, 246, 250, 255}
	// The marks differ in shape as well as colour.
	marks = []draw.GlyphStyle{
		{Color: color.RGBA{11, 98, 164, 255}, Radius: 2.5, Shape: draw.CircleGlyph{}},
		{Color: color.RGBA{199, 119, 0, 255}, Radius: 2.5, Shape: draw.BoxGlyph{}},
		{Color: color.RGBA{27, 127, 76, 255}, Radius: 3, Shape: draw.PyramidGlyph{}},
		{Color: color.RGBA{120, 70, 170, 255}, Radius: 2.5, Shape: draw.RingGlyph{}},
	}
	// A cross means only that a codec is ruled out.
	cross = draw.GlyphStyle{Color: color.RGBA{179, 38, 30, 255}, Radius: 3.5, Shape: draw.CrossGlyph{}}
)

func setFonts(p *plot.Plot) {
	for _, style := range []*text.Style{&p.X.Label.TextStyle, &p.Y.Label.TextStyle, &p.X.Tick.Label, &p.Y.Tick.Label, &p.Legend.TextStyle} {
		style.Font = chartFont
	}
}

// newPlot returns a plot with a grid.
func newPlot() *plot.Plot {
	p := plot.New()
	setFonts(p)
	p.Add(&plotter.Grid{Horizontal: gridLine, Vertical: gridLine})
	return p
}

// finish draws the plot at the given height, under a legend for any series.
func (c chart) finish(p *plot.Plot, height vg.Length, series []string) (chart, error) {
	top := lineHeight / 2
	if len(series) > 0 {
		top = lineHeight + 4
	}
	height += top
	svg := vgsvg.New(chartWidth, height)
	canvas := draw.Crop(draw.New(svg), lineHeight/3, -lineHeight, 2, 0)
	at, style := vg.Point{X: lineHeight / 2, Y: height - lineHeight/2}, p.Legend.TextStyle
	style.YAlign = draw.YCenter
	for i, name := range series {
		canvas.DrawGlyph(marks[i%len(marks)], at)
		canvas.FillText(style, at.Add(vg.Point{X: lineHeight / 2}), name)
		at.X += style.Width(name) + 1.5*lineHeight
	}
	p.Draw(draw.Crop(canvas, 0, 0, 0, -top))
	var out bytes.Buffer
	_, err := svg.WriteTo(&out)
	// The library escapes the text. Its XML preamble has no place in a page.
	c.SVG = template.HTML(out.Bytes()[max(bytes.Index(out.Bytes(), []byte("<svg")), 0):])
	return c, err
}

// exactly returns a figure that has no interval.
func exactly(x float64) *lab.Estimate { return &lab.Estimate{Median: x, Low: x, High: x} }

// dots has a row for each name, with a mark and an interval for each series.
type dots struct {
	chart
	series []string // series is empty if each row has one value, which needs no legend.
	rows   []dotRow
	scale  scale
}

type dotRow struct {
	name    string
	values  []*lab.Estimate // A value that is nil is not drawn.
	crossed bool            // crossed draws the values as those of a codec that is ruled out.
}

// plainRow returns a row of figures that have no intervals.
func plainRow(name string, values ...float64) dotRow {
	row := dotRow{name: name}
	for _, value := range values {
		row.values = append(row.values, exactly(value))
	}
	return row
}

func (d *dots) add(row dotRow) {
	if slices.ContainsFunc(row.values, func(e *lab.Estimate) bool { return e != nil }) {
		d.rows = append(d.rows, row)
	}
}

// laneHeight is the room for one series within a row, so that no mark or interval hides another.
const laneHeight vg.Length = 5

func (d dots) rowHeight() vg.Length {
	return lineHeight + laneHeight*vg.Length(max(len(d.series)-1, 0))
}

func (d dots) draw() (chart, error) {
	if len(d.rows) == 0 {
		return chart{}, nil
	}
	p := plot.New()
	setFonts(p)
	var names []string
	for _, row := range slices.Backward(d.rows) {
		names = append(names, row.name)
	}
	p.Add(d)
	p.NominalY(names...)
	d.scale.fit(&p.X)
	return d.finish(p, d.rowHeight()*vg.Length(len(names))+2*lineHeight, d.series)
}

// DataRange spans the intervals, and gives each row a height of 1.
func (d dots) DataRange() (xMin, xMax, yMin, yMax float64) {
	xMin, xMax = math.Inf(1), math.Inf(-1)
	for _, row := range d.rows {
		for _, e := range row.values {
			if e != nil {
				xMin, xMax = min(xMin, d.scale.place(e.Low)), max(xMax, d.scale.place(e.High))
			}
		}
	}
	return xMin, xMax, -0.5, float64(len(d.rows)) - 0.5
}

// Plot shades every other row, and draws the ticks' lines and the marks over that.
func (d dots) Plot(c draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&c)
	middle := func(row int) float64 { return float64(len(d.rows) - 1 - row) }
	for i := 0; i < len(d.rows); i += 2 {
		top, bottom := toY(middle(i)+0.5), toY(middle(i)-0.5)
		c.FillPolygon(shade, []vg.Point{{X: c.Min.X, Y: top}, {X: c.Max.X, Y: top}, {X: c.Max.X, Y: bottom}, {X: c.Min.X, Y: bottom}})
	}
	(&plotter.Grid{Vertical: gridLine}).Plot(c, p)
	for i, row := range d.rows {
		for series, e := range row.values {
			if e == nil {
				continue
			}
			mark := marks[series%len(marks)]
			if row.crossed {
				mark = cross
			}
			y := toY(middle(i)) + laneHeight*(vg.Length(len(row.values)-1)/2-vg.Length(series))
			at := func(x float64) vg.Point { return vg.Point{X: toX(d.scale.place(x)), Y: y} }
			drawEstimate(c, mark, *e, at)
		}
	}
}

// drawEstimate puts a mark at the median, on a line that spans the interval.
func drawEstimate(c draw.Canvas, mark draw.GlyphStyle, e lab.Estimate, at func(float64) vg.Point) {
	if e.Low < e.High {
		// The ends have bars, since codecs of one size have their intervals on one line.
		low, high, bar := at(e.Low), at(e.High), vg.Point{Y: 1.5}
		if low.X == high.X {
			bar = vg.Point{X: 2.5}
		}
		c.StrokeLines(draw.LineStyle{Color: mark.Color, Width: 0.75}, []vg.Point{low.Add(bar), low.Sub(bar), low, high, high.Add(bar), high.Sub(bar)})
	}
	c.DrawGlyph(mark, at(e.Median))
}

// A scatter has a named point for each codec.
type scatter struct {
	chart
	x, y   string
	scale  scale // scale is that of y.
	points []point
}

type point struct {
	name  string
	x     float64
	y     lab.Estimate
	lossy bool
}

func (s scatter) draw() (chart, error) {
	if len(s.points) == 0 {
		return chart{}, nil
	}
	p := newPlot()
	p.X.Label.Text, p.Y.Label.Text = s.x, s.y
	p.Add(s)
	s.scale.fit(&p.Y)
	p.X.Tick.Marker = plot.TickerFunc(func(low, high float64) []plot.Tick {
		ticks := plot.DefaultTicks{}.Ticks(low, high)
		for i := range ticks {
			if !ticks[i].IsMinor() {
				ticks[i].Label = figure(ticks[i].Value)
			}
		}
		return ticks
	})
	return s.finish(p, 22*lineHeight, nil)
}

// DataRange leaves room on the right for the names.
func (s scatter) DataRange() (xMin, xMax, yMin, yMax float64) {
	yMin, yMax = math.Inf(1), math.Inf(-1)
	for _, p := range s.points {
		xMax, yMin, yMax = max(xMax, p.x), min(yMin, s.scale.place(p.y.Low)), max(yMax, s.scale.place(p.y.High))
	}
	return 0, 1.6*xMax + 1, yMin, yMax
}

// Plot puts each name at the nearest height where it covers no other name, mark or interval.
func (s scatter) Plot(c draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&c)
	style := p.Legend.TextStyle
	style.Font.Size, style.YAlign = 8, draw.YCenter
	const gap, half = 12, 4.2
	box := func(at vg.Point, width vg.Length) vg.Rectangle {
		return vg.Rectangle{Min: vg.Point{X: at.X, Y: at.Y - half}, Max: vg.Point{X: at.X + width, Y: at.Y + half}}
	}
	place := func(p point) vg.Point { return vg.Point{X: toX(p.x), Y: toY(s.scale.place(p.y.Median))} }
	var taken []vg.Rectangle
	for _, point := range s.points {
		mark := box(place(point).Sub(vg.Point{X: half}), 2*half)
		mark.Min.Y, mark.Max.Y = min(mark.Min.Y, toY(s.scale.place(point.y.Low))), max(mark.Max.Y, toY(s.scale.place(point.y.High)))
		taken = append(taken, mark)
	}
	free := func(r vg.Rectangle) bool {
		return r.Min.X >= c.Min.X && r.Min.Y >= c.Min.Y && r.Max.Y <= c.Max.Y+lineHeight && !slices.ContainsFunc(taken, func(t vg.Rectangle) bool {
			return r.Min.X < t.Max.X && t.Min.X < r.Max.X && r.Min.Y < t.Max.Y && t.Min.Y < r.Max.Y
		})
	}
	for _, point := range slices.SortedStableFunc(slices.Values(s.points), func(a, b point) int { return cmp.Compare(b.y.Median, a.y.Median) }) {
		at, width := place(point), style.Width(point.name)
		label := at.Add(vg.Point{X: gap})
		for try := range 400 {
			// Right and left in turn, then further down and up.
			offset := vg.Point{X: []vg.Length{gap, -gap - width}[try%2], Y: vg.Length(try/4) * []vg.Length{-1, 1}[try/2%2]}
			if free(box(at.Add(offset), width)) {
				label = at.Add(offset)
				break
			}
		}
		taken = append(taken, box(label, width))
		c.StrokeLine2(draw.LineStyle{Color: color.Gray{Y: 170}, Width: 0.5}, at.X, at.Y, max(label.X-1, min(at.X, label.X+width+1)), label.Y)
		c.FillText(style, label, point.name)
		mark := marks[0]
		if point.lossy {
			mark = cross
		}
		drawEstimate(c, mark, point.y, func(y float64) vg.Point { return vg.Point{X: at.X, Y: toY(s.scale.place(y))} })
	}
}

// lines has a line for each series, over time.
type lines struct {
	chart
	series []string
	points []plotter.XYs
	x      string
}

func (l lines) draw() (chart, error) {
	p := newPlot()
	for i, xys := range slices.Backward(l.points) {
		p.Add(&plotter.Line{XYs: xys, LineStyle: draw.LineStyle{Color: marks[i].Color, Width: 1}})
	}
	p.X.Label.Text, p.X.Min, p.Y.Min = l.x, 0, 0
	return l.finish(p, 11*lineHeight, l.series)
}
