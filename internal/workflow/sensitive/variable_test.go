package sensitive

import (
	"strings"
	"testing"
)

func TestWhatANameMarks(t *testing.T) {
	for entry, want := range map[string]bool{
		"GITHUB_TOKEN=ghp_abc": true, "APIKEY=abcd": true, "PGPASSWORD=hunter2": true, "aws_secret_access_key=abcd": true,
		"MY_CREDENTIALS=abcd": true, "KEY_2=abcd": true, "DB_PASSWORD=123456": true,
		"KEYBOARD=dvorak": false, "TOKENIZER=gpt2": false, "MAX_TOKENS=4096": false, "USE_KEY=true": false, "HOME=/home/me": false,
	} {
		if name, value, _ := strings.Cut(entry, "="); IsSecretVariable(name, value) != want {
			t.Errorf("%s: want %t", entry, want)
		}
	}
}
