// Package lab is the fidelity check, the race and the ranking. The commands use it directly,
// with subjects in other processes. Users reach it through the public package of the same name.
package lab
