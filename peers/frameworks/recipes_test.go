package frameworks

import (
	"net/http"
	"net/http/httptest"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/gin-gonic/gin"
	ginjson "github.com/gin-gonic/gin/codec/json"
	fiber2 "github.com/gofiber/fiber/v2"
	fiber3 "github.com/gofiber/fiber/v3"
	"github.com/jackc/pgx/v5/pgtype"
	echo4 "github.com/labstack/echo/v4"
	echo5 "github.com/labstack/echo/v5"
)

// These are the types of the recipes' free names.
type (
	echo4App     = echo4.Echo
	echo5App     = echo5.Echo
	fiber2Config = fiber2.Config
	fiber3Config = fiber3.Config
	// A *pgx.Conn is a pgxConn.
	pgxConn interface{ TypeMap() *pgtype.Map }
)

// recipes has what yard bench prints for one codec.
type recipes interface {
	Gin() error
	Echo4(*echo4App) error
	Echo5(*echo5App) error
	Fiber2(*fiber2Config) error
	Fiber3(*fiber3Config) error
	Pgx(pgxConn) error
	AllButEcho5(*echo4App, *fiber3Config, pgxConn) error
}

// The libraries, by a part of their functions' names.
const (
	yardsEngine  = "yard/internal/engine/jsonengine."
	goccysEngine = "goccy/go-json"
)

var printed = map[string]struct {
	recipes
	library string
}{
	"compat/json": {dropIn{}, yardsEngine},
	"codec/json":  {tagged{}, yardsEngine},
	"goccy":       {thirdParty{}, goccysEngine},
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A witness shows which library has called it: that of its decode, if it was decoded, and then that of its encode.
type witness struct{ decoder string }

func caller() string {
	for _, library := range []string{yardsEngine, goccysEngine} {
		if strings.Contains(string(debug.Stack()), library) {
			return library
		}
	}
	return "another"
}

func (w *witness) UnmarshalJSON([]byte) error {
	w.decoder = caller()
	return nil
}

func (w witness) MarshalJSON() ([]byte, error) { return []byte(`"` + w.decoder + caller() + `"`), nil }

func newRequest(body string) *http.Request {
	request := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	return request
}

func answer(handler http.Handler) string {
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, newRequest("{}"))
	return response.Body.String()
}

// Each of these has a framework decode a witness and send it back.

func throughGin() string {
	gin.SetMode(gin.ReleaseMode)
	engine := gin.New()
	engine.POST("/", func(c *gin.Context) {
		var w witness
		if c.BindJSON(&w) == nil {
			c.JSON(http.StatusOK, w)
		}
	})
	return answer(engine)
}

func throughEcho4(e *echo4.Echo) string {
	e.POST("/", func(c echo4.Context) error {
		var w witness
		if err := c.Bind(&w); err != nil {
			return err
		}
		return c.JSON(http.StatusOK, w)
	})
	return answer(e)
}

func throughEcho5(e *echo5.Echo) string {
	e.POST("/", func(c *echo5.Context) error {
		var w witness
		if err := c.Bind(&w); err != nil {
			return err
		}
		return c.JSON(http.StatusOK, w)
	})
	return answer(e)
}

func TestEachRecipePutsItsCodecInTheFramework(t *testing.T) {
	for name, p := range printed {
		t.Run(name, func(t *testing.T) {
			want := func(framework, got string) {
				t.Helper()
				if strings.TrimSpace(got) != `"`+p.library+p.library+`"` {
					t.Errorf("%s answered %s", framework, got)
				}
			}
			stock := ginjson.API
			defer func() { ginjson.API = stock }()
			check(t, p.Gin())
			want("Gin", throughGin())

			e4, e5 := echo4.New(), echo5.New()
			check(t, p.Echo4(e4))
			want("Echo 4", throughEcho4(e4))
			check(t, p.Echo5(e5))
			want("Echo 5", throughEcho5(e5))

			var config2 fiber2.Config
			var config3 fiber3.Config
			check(t, p.Fiber2(&config2))
			want("Fiber 2", fiber2Server(t, config2)("{}", new(witness), nil).Body)
			check(t, p.Fiber3(&config3))
			want("Fiber 3", fiber3Server(t, config3)("{}", new(witness), nil).Body)

			conn := newOffline()
			check(t, p.Pgx(conn))
			want("pgx's json", throughPgx(t, conn, pgtype.JSONOID))
			want("pgx's jsonb", throughPgx(t, conn, pgtype.JSONBOID))

			ginjson.API, e4, config3, conn = stock, echo4.New(), fiber3.Config{}, newOffline()
			check(t, p.AllButEcho5(e4, &config3, conn))
			want("Gin among others", throughGin())
			want("Echo 4 among others", throughEcho4(e4))
			want("Fiber 3 among others", fiber3Server(t, config3)("{}", new(witness), nil).Body)
			want("pgx among others", throughPgx(t, conn, pgtype.JSONBOID))
		})
	}
}
