package frameworks

import (
	"io"
	"net/http"
	"testing"

	fiber2 "github.com/gofiber/fiber/v2"
	fiber3 "github.com/gofiber/fiber/v3"

	"github.com/marshalyard/yard/internal/testkit/webcases"
	"github.com/marshalyard/yard/transport/jsonx"
)

// A server has a handler decode the body into a target and send that back. If the target is nil, the handler sends the value.
type server func(body string, target, value any) webcases.Outcome

func outcomeOf(t *testing.T, response *http.Response, err error) webcases.Outcome {
	t.Helper()
	check(t, err)
	body, err := io.ReadAll(response.Body)
	check(t, err)
	check(t, response.Body.Close())
	response.Header.Del("Date")
	return webcases.Outcome{Status: response.StatusCode, Header: response.Header, Body: string(body)}
}

func fiber2Server(t *testing.T, config fiber2.Config) server {
	var handle fiber2.Handler
	var failure error
	app := fiber2.New(config)
	app.Post("/", func(c *fiber2.Ctx) error {
		failure = handle(c)
		return failure
	})
	return func(body string, target, value any) webcases.Outcome {
		handle = func(c *fiber2.Ctx) error {
			if target == nil {
				return c.JSON(value)
			}
			if err := c.BodyParser(target); err != nil {
				return err
			}
			return c.JSON(target)
		}
		const noTimeout = -1
		response, err := app.Test(newRequest(body), noTimeout)
		outcome := outcomeOf(t, response, err)
		outcome.Error, outcome.Target = webcases.Describe(failure), target
		return outcome
	}
}

func fiber3Server(t *testing.T, config fiber3.Config) server {
	var handle fiber3.Handler
	var failure error
	app := fiber3.New(config)
	app.Post("/", func(c fiber3.Ctx) error {
		failure = handle(c)
		return failure
	})
	return func(body string, target, value any) webcases.Outcome {
		handle = func(c fiber3.Ctx) error {
			if target == nil {
				return c.JSON(value)
			}
			if err := c.Bind().Body(target); err != nil {
				return err
			}
			return c.JSON(target)
		}
		response, err := app.Test(newRequest(body), fiber3.TestConfig{}) // It has no timeout.
		outcome := outcomeOf(t, response, err)
		outcome.Error, outcome.Target = webcases.Describe(failure), target
		return outcome
	}
}

func outcomes(serve server) map[string]webcases.Outcome {
	all := map[string]webcases.Outcome{}
	for name, v := range webcases.Values() {
		all[name] = serve("", nil, v)
	}
	for name, body := range webcases.Bodies() {
		for kind, newTarget := range webcases.Targets() {
			all[name+" into "+kind] = serve(body, newTarget(), nil)
		}
	}
	return all
}

// libraries returns a library for each of the switches and codecs under which a framework must answer as before.
func libraries(t *testing.T) map[string]jsonx.Library {
	all := map[string]jsonx.Library{}
	var err error
	for name, c := range webcases.Codecs(t) {
		all[name], err = jsonx.New(c)
		check(t, err)
	}
	for name, s := range webcases.Switches(t) {
		all[name], err = jsonx.NewSwitch(s)
		check(t, err)
	}
	return all
}

func TestFiberAnswersAsBefore(t *testing.T) {
	want2, want3 := outcomes(fiber2Server(t, fiber2.Config{})), outcomes(fiber3Server(t, fiber3.Config{}))
	if ok, refused := want3["order into order"], want3["syntax into order"]; ok.Status != http.StatusOK || refused.Error == "" {
		t.Fatalf("stock Fiber gives %v and %v", ok, refused)
	}
	try := func(name string, config2 fiber2.Config, config3 fiber3.Config) {
		t.Run(name, func(t *testing.T) {
			webcases.Compare(t, outcomes(fiber2Server(t, config2)), want2)
			webcases.Compare(t, outcomes(fiber3Server(t, config3)), want3)
		})
	}
	for name, p := range map[string]recipes{"the recipe": dropIn{}, "the recipe for yard tags": tagged{}} {
		var config2 fiber2.Config
		var config3 fiber3.Config
		check(t, p.Fiber2(&config2))
		check(t, p.Fiber3(&config3))
		try(name, config2, config3)
	}
	for name, library := range libraries(t) {
		try(name, fiber2.Config{JSONEncoder: library.Marshal, JSONDecoder: library.Unmarshal},
			fiber3.Config{JSONEncoder: library.Marshal, JSONDecoder: library.Unmarshal})
	}
}
