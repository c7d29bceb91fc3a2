// Package imports holds the test of which wing may import which.
package imports
