package cmd

import (
	"context"
	"errors"
	"io"
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/cmd/staging"
)

// An output is where a command's report goes.
type output struct {
	asJSON bool
	text   report.TextOptions
	folder string // folder may be empty.
}

// run does a command's work and puts out its report. work also says whether its check passed.
func (o *output) run(c *cobra.Command, args []string, options *staging.Options, sources fs.FS, work func(context.Context) (*report.Report, bool, error)) error {
	ctx, done, err := prepare(c, args, &options.Source, &options.Host, sources)
	if err != nil {
		return err
	}
	if o.folder != "" {
		err = report.Folder(o.folder).Prepare()
	}
	var (
		result *report.Report
		passed bool
	)
	origin := report.ThisOrigin(ctx)
	if err == nil {
		result, passed, err = work(ctx)
	}
	done()
	if err != nil {
		return err
	}
	result.Origin = origin
	return verdict(passed, errors.Join(o.save(result), o.print(c.OutOrStdout(), result)))
}

func (o *output) print(w io.Writer, result *report.Report) error {
	if o.asJSON {
		return result.WriteJSON(w)
	}
	return result.WriteText(w, o.text)
}

func (o *output) save(result *report.Report) error {
	if o.folder == "" {
		return nil
	}
	return report.Folder(o.folder).Write(result)
}
