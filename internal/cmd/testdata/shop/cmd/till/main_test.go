package main

var _ = receipt{}
