package relay

import (
	"io"
	"net"
)

// dial connects to a port of the loopback address.
func dial(port int) (io.ReadWriter, error) {
	return net.DialTCP("tcp4", nil, &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port})
}
