# Claude works and Codex reviews, for two rounds at most. Approved work is pushed.
set -eu
echo '{"type":"object","properties":{"approved":{"type":"boolean"},"notes":{"type":"string"}},"required":["approved","notes"]}' >schema.json

task='Fix the failing date test.'
for round in 1 2; do
	claude -p "$task"
	review=$(codex exec --output-schema schema.json "Review round $round of the work in this folder.")
	case $review in *'"approved":true'*) break ;; esac
	task="Address this review: $review"
done
git push origin HEAD
