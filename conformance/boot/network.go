//go:build linux

package boot

import (
	"errors"
	"net"
	"net/netip"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The addresses of a lab, all of them on its loopback.
const (
	nodeIPv4        = "10.0.0.10"
	nodeIPv6        = "fd00:10::10"
	apiServer       = "https://127.0.0.1:6443"
	metadataAddress = "127.0.0.1:1338" // also in image/etc/systemd/system.conf
)

// setUpLoopback brings loopback up, and gives it the node's addresses.
func setUpLoopback() error {
	socket4, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket4)
	link, _ := unix.NewIfreq("lo") // the names are short enough
	link.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	address, _ := unix.NewIfreq("lo:0")
	mask, _ := unix.NewIfreq("lo:0")
	err = errors.Join(
		unix.IoctlIfreq(socket4, unix.SIOCSIFFLAGS, link),
		address.SetInet4Addr(net.ParseIP(nodeIPv4).To4()), unix.IoctlIfreq(socket4, unix.SIOCSIFADDR, address),
		mask.SetInet4Addr(net.CIDRMask(32, 32)), unix.IoctlIfreq(socket4, unix.SIOCSIFNETMASK, mask),
	)
	if err != nil {
		return err
	}

	socket6, err := unix.Socket(unix.AF_INET6, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket6)
	request := struct { // the kernel's in6_ifreq
		address             [16]byte
		prefix, deviceIndex uint32
	}{netip.MustParseAddr(nodeIPv6).As16(), 128, 1}
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(socket6), unix.SIOCSIFADDR, uintptr(unsafe.Pointer(&request))); errno != 0 {
		return errno
	}
	return nil
}
