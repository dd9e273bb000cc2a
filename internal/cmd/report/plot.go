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
	faint     = color.Gray{Y: 225}
	// The marks differ in shape as well as colour.
	marks = []draw.GlyphStyle{
		{Color: color.RGBA{11, 98, 164, 255}, Radius: 3, Shape: draw.CircleGlyph{}},
		{Color: color.RGBA{199, 119, 0, 255}, Radius: 3, Shape: draw.SquareGlyph{}},
		{Color: color.RGBA{27, 127, 76, 255}, Radius: 3.5, Shape: draw.PyramidGlyph{}},
		{Color: color.RGBA{179, 38, 30, 255}, Radius: 3.5, Shape: draw.CrossGlyph{}},
	}
)

func newPlot() *plot.Plot {
	p := plot.New()
	for _, style := range []*text.Style{&p.X.Label.TextStyle, &p.Y.Label.TextStyle, &p.X.Tick.Label, &p.Y.Tick.Label, &p.Legend.TextStyle} {
		style.Font = chartFont
	}
	grid := plotter.NewGrid()
	grid.Horizontal.Color, grid.Vertical.Color = faint, faint
	p.Add(grid)
	return p
}

// finish draws the plot, under a legend for the series.
func (c chart) finish(p *plot.Plot, height vg.Length, series []string) (chart, error) {
	svg := vgsvg.New(chartWidth, height)
	canvas := draw.Crop(draw.New(svg), 0, -lineHeight, 0, 0)
	at, style := vg.Point{X: lineHeight / 2, Y: height - lineHeight/2}, p.Legend.TextStyle
	style.YAlign = draw.YCenter
	for i, name := range series {
		canvas.DrawGlyph(marks[i%len(marks)], at)
		canvas.FillText(style, at.Add(vg.Point{X: lineHeight / 2}), name)
		at.X += style.Width(name) + 1.5*lineHeight
	}
	p.Draw(draw.Crop(canvas, 0, 0, 0, -lineHeight-4))
	var out bytes.Buffer
	_, err := svg.WriteTo(&out)
	// The library escapes the text. Its XML preamble has no place in a page.
	c.SVG = template.HTML(out.Bytes()[max(bytes.Index(out.Bytes(), []byte("<svg")), 0):])
	return c, err
}

// logarithmic is a scale that has a place for zero.
func logarithmic(x float64) float64 { return math.Log10(1 + x) }

// setLogarithmic fits an axis to values that went through logarithmic.
func setLogarithmic(axis *plot.Axis, unit func(float64) string) {
	margin := max(0.04*(axis.Max-axis.Min), 0.1)
	axis.Min, axis.Max = axis.Min-margin, axis.Max+margin
	steps := []float64{1}
	if axis.Max-axis.Min < 1.3 {
		steps = []float64{1, 2, 5}
	} else if axis.Max-axis.Min < 2.2 {
		steps = []float64{1, 3}
	}
	ticks := plot.ConstantTicks{{Value: 0, Label: unit(0)}}
	for power := 1.0; logarithmic(power) <= axis.Max; power *= 10 {
		for _, step := range steps {
			ticks = append(ticks, plot.Tick{Value: logarithmic(step * power), Label: unit(step * power)})
		}
	}
	axis.Tick.Marker = slices.DeleteFunc(ticks, func(t plot.Tick) bool { return t.Value < axis.Min || t.Value > axis.Max })
}

// missing is a value that is not drawn.
const missing = -1.0

// dots has a row for each name, with a mark for each series on a logarithmic scale.
type dots struct {
	chart
	series []string
	rows   []dotRow
	unit   func(float64) string
}

type dotRow struct {
	name   string
	values []float64
}

func (d *dots) add(row dotRow) {
	if slices.Max(row.values) != missing {
		d.rows = append(d.rows, row)
	}
}

func (d dots) draw() (chart, error) {
	if len(d.rows) == 0 {
		return chart{}, nil
	}
	p := newPlot()
	var names []string
	points := make([]plotter.XYs, len(d.series))
	for _, row := range slices.Backward(d.rows) {
		for i, value := range row.values {
			if value != missing {
				points[i] = append(points[i], plotter.XY{X: logarithmic(value), Y: float64(len(names))})
			}
		}
		names = append(names, row.name)
	}
	for i, xys := range points {
		p.Add(&plotter.Scatter{XYs: xys, GlyphStyle: marks[i%len(marks)]})
	}
	p.NominalY(names...)
	p.Y.Min, p.Y.Max = -0.5, float64(len(names))-0.5
	setLogarithmic(&p.X, d.unit)
	return d.finish(p, lineHeight*vg.Length(len(names)+4), d.series)
}

// A scatter has a named point for each codec.
type scatter struct {
	chart
	x, y   string
	points []point
}

type point struct {
	name  string
	x, y  float64
	lossy bool
}

func (s scatter) draw() (chart, error) {
	p := newPlot()
	p.X.Label.Text, p.Y.Label.Text = s.x, s.y
	p.Add(s)
	setLogarithmic(&p.Y, short)
	p.X.Tick.Marker = plot.TickerFunc(func(low, high float64) []plot.Tick {
		ticks := plot.DefaultTicks{}.Ticks(low, high)
		for i := range ticks {
			if !ticks[i].IsMinor() {
				ticks[i].Label = short(ticks[i].Value)
			}
		}
		return ticks
	})
	return s.finish(p, 24*lineHeight, nil)
}

// DataRange leaves room on the right for the names.
func (s scatter) DataRange() (xMin, xMax, yMin, yMax float64) {
	yMin = math.Inf(1)
	for _, p := range s.points {
		xMax, yMin, yMax = max(xMax, p.x), min(yMin, logarithmic(p.y)), max(yMax, logarithmic(p.y))
	}
	return 0, 1.6*xMax + 1, yMin, yMax
}

// Plot puts each name at the nearest height where it covers no other name and no mark.
func (s scatter) Plot(c draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&c)
	style := p.Legend.TextStyle
	style.Font.Size, style.YAlign = 8, draw.YCenter
	const gap, half = 12, 4.2
	box := func(at vg.Point, width vg.Length) vg.Rectangle {
		return vg.Rectangle{Min: vg.Point{X: at.X, Y: at.Y - half}, Max: vg.Point{X: at.X + width, Y: at.Y + half}}
	}
	place := func(p point) vg.Point { return vg.Point{X: toX(p.x), Y: toY(logarithmic(p.y))} }
	var taken []vg.Rectangle
	for _, point := range s.points {
		taken = append(taken, box(place(point).Sub(vg.Point{X: half}), 2*half))
	}
	free := func(r vg.Rectangle) bool {
		return r.Min.X >= c.Min.X && r.Min.Y >= c.Min.Y && r.Max.Y <= c.Max.Y+lineHeight && !slices.ContainsFunc(taken, func(t vg.Rectangle) bool {
			return r.Min.X < t.Max.X && t.Min.X < r.Max.X && r.Min.Y < t.Max.Y && t.Min.Y < r.Max.Y
		})
	}
	for _, point := range slices.SortedStableFunc(slices.Values(s.points), func(a, b point) int { return cmp.Compare(b.y, a.y) }) {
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
		c.DrawGlyph(marks[map[bool]int{true: 3}[point.lossy]], at)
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
	return l.finish(p, 12*lineHeight, l.series)
}
