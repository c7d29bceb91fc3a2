# Refund an order and tell the customer. The services are flaky, so try again.
set -u
order=1042

retry() {
	for attempt in 1 2 3; do
		"$@" && return
		echo "attempt $attempt failed" >&2
	done
	return 1
}

apologise() {
	letter=$(claude -p "Write two lines that apologise for order $order.") &&
		echo "$letter" | sendmail customer@example.com
}

settle() { refund "$order" && apologise; }

retry settle
