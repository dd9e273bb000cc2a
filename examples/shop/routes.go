package main

import (
	"crypto/rand"
	"log/slog"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/marshalyard/yard/examples/shop/catalog"
	"github.com/marshalyard/yard/examples/shop/checkout"
)

// An event is something that a visitor has done on a page.
type event struct {
	Kind       string         `json:"kind" binding:"required"`
	Session    string         `json:"session" binding:"required"`
	At         time.Time      `json:"at"`
	Properties map[string]any `json:"properties"`
}

// A receipt answers a batch of events.
type receipt struct {
	Accepted int   `json:"accepted"`
	Total    int64 `json:"total"`
}

// A shop has its products in memory, and stores nothing.
type shop struct {
	products []catalog.Product
	byID     map[string]*catalog.Product
	events   atomic.Int64
}

func newRouter(log *slog.Logger) *gin.Engine {
	s := &shop{products: catalog.Products(), byID: map[string]*catalog.Product{}}
	for i, product := range s.products {
		s.byID[product.ID] = &s.products[i]
	}
	gin.SetMode(gin.ReleaseMode)
	router := gin.New()
	router.Use(gin.Recovery(), logRequests(log), limitBody)
	router.GET("/products", s.listProducts)
	router.GET("/products/:id", s.getProduct)
	router.POST("/orders", s.placeOrder)
	router.POST("/events", s.takeEvents)
	return router
}

func logRequests(log *slog.Logger) gin.HandlerFunc {
	return func(c *gin.Context) {
		start, id := time.Now(), rand.Text()
		c.Header("X-Request-Id", id)
		c.Next()
		log.Info("request", "id", id, "method", c.Request.Method, "path", c.Request.URL.Path, "status", c.Writer.Status(), "took", time.Since(start))
	}
}

func limitBody(c *gin.Context) { c.Request.Body = http.MaxBytesReader(c.Writer, c.Request.Body, 1<<20) }

func refuse(c *gin.Context, status int, reason string) { c.JSON(status, gin.H{"error": reason}) }

func (s *shop) listProducts(c *gin.Context) {
	var page struct {
		Offset int `form:"offset" binding:"min=0"`
		Limit  int `form:"limit,default=20" binding:"min=1,max=100"`
	}
	if err := c.ShouldBindQuery(&page); err != nil {
		refuse(c, http.StatusBadRequest, err.Error())
		return
	}
	rest := s.products[min(page.Offset, len(s.products)):]
	c.JSON(http.StatusOK, rest[:min(page.Limit, len(rest))])
}

func (s *shop) getProduct(c *gin.Context) {
	product := s.byID[c.Param("id")]
	if product == nil {
		refuse(c, http.StatusNotFound, "there is no such product")
		return
	}
	c.JSON(http.StatusOK, product)
}

func (s *shop) placeOrder(c *gin.Context) {
	var cart checkout.Cart
	if err := c.ShouldBindJSON(&cart); err != nil {
		refuse(c, http.StatusBadRequest, err.Error())
		return
	}
	order, err := checkout.Place(cart, s.byID)
	if err != nil {
		refuse(c, http.StatusUnprocessableEntity, err.Error())
		return
	}
	c.JSON(http.StatusCreated, order)
}

func (s *shop) takeEvents(c *gin.Context) {
	var events []event
	if err := c.ShouldBindJSON(&events); err != nil {
		refuse(c, http.StatusBadRequest, err.Error())
		return
	}
	c.JSON(http.StatusAccepted, receipt{len(events), s.events.Add(int64(len(events)))})
}
