# Claude works and Codex reviews, until the review passes.
set -eu
ticket='Orders 7 and 8 are late.'
schema='{"type":"object","properties":{"passed":{"type":"boolean"}}}'
echo "$schema" >schema.json

claude -p "$ticket" --system-prompt 'You write titles.' >title </dev/null &
echo "$ticket" | claude -p --system-prompt 'You sort tickets.' --output-format json \
	--json-schema '{"type":"object","properties":{"urgent":{"type":"boolean"}}}' >sorted &
wait
echo "$(cat title); urgent: $(jq .structured_output.urgent sorted)"

set -- "$ticket"
for round in 1 2 3; do
	claude -p "$@" --append-system-prompt 'You answer politely.' --allowedTools Read Grep \
		--output-format stream-json --verbose </dev/null | jq 'select(.type == "result")' >answer
	jq -r .result answer | codex exec --sandbox read-only --output-schema schema.json -o verdict 'Review this.' >/dev/null
	if jq -e .passed verdict >/dev/null; then
		jq -r .result answer
		exit
	fi
	set -- "Round $round did not pass." --resume "$(jq -r .session_id answer)"
done
exit 1
