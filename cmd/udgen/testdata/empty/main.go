// Command empty is the yardstick for the time that a Go program takes to start.
package main

func main() {}
