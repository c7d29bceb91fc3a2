# Have Claude write the release notes, and publish them.
set -eu

claude -p 'Write the release notes for v2.1 from the commits since v2.0.' | tee notes.md
if [[ ! -s notes.md ]]; then
	echo 'Claude wrote nothing.' >&2
	exit 1
fi
gh release create v2.1 --notes-file notes.md
