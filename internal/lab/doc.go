// Package lab checks what codecs do to a user's data, times them, and ranks them. The commands use
// it directly. Users reach it through the public package of the same name.
//
// The work has three stages, and [Compare] runs them all in this process:
//
//  1. [Check] sends every message through a codec and grades what comes back. It then probes the
//     type with generated values, to find faults that the messages do not show.
//  2. [Race] times the contenders. They take short turns in rounds, and ratios are taken within a
//     round, so that a change in the machine's speed affects all of them alike.
//  3. [Measure] races every codec at every task, ranks the codecs that lost no data, and can also
//     run them on many goroutines.
//
// Measure reaches a codec only through a [Subject]. The commands supply subjects that run in other
// processes, so that one library's crash or heap cannot affect another's result.
package lab
