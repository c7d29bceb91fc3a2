package acp

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/atomicfile"
	"github.com/rehearse/rehearse/internal/base/source"
)

// A Layout says where in its folder an agent looks, as slash paths.
type Layout struct {
	Instructions string // a file
	Skills       string // a folder that holds one folder per skill
}

// LayoutOf returns a provider's layout. One that is not known gets the one that Codex reads.
func LayoutOf(provider string) Layout {
	switch provider {
	case "claude":
		return Layout{Instructions: "CLAUDE.md", Skills: ".claude/skills"}
	case "gemini":
		return Layout{Instructions: "GEMINI.md", Skills: ".agents/skills"}
	}
	return Layout{Instructions: "AGENTS.md", Skills: ".agents/skills"}
}

// SkillFile is the file that makes a folder a skill.
const SkillFile = "SKILL.md"

const (
	blockBegin = "<!-- rehearse:begin -->\n"
	blockEnd   = "<!-- rehearse:end -->\n"
	// projectedMark is a file in each skill that was projected, so that one that is
	// no longer configured can be told from one that the agent made.
	projectedMark = ".rehearse"
	maxSkillBytes = 64 << 20
)

// A Projection is an agent's instructions and skills, read and ready to be put in a folder.
type Projection struct {
	layout       Layout
	instructions string
	files        []skillFile
}

type skillFile struct {
	name string // from the skills folder
	data []byte
	perm fs.FileMode
}

// Projection reads the agent's instructions and skills.
func (a Agent) Projection() (*Projection, error) {
	p := &Projection{layout: LayoutOf(a.Provider)}
	if a.Instructions != "" {
		tree := source.NewTree(filepath.Dir(a.Instructions))
		file, err := source.Read(tree, filepath.Base(a.Instructions))
		if err != nil {
			return nil, fmt.Errorf("cannot read the instructions in %s: %w", tree.Dir(), err)
		}
		if p.instructions = file.Text; !strings.HasSuffix(file.Text, "\n") {
			p.instructions += "\n"
		}
		if strings.Contains(p.instructions, blockBegin) || strings.Contains(p.instructions, blockEnd) {
			return nil, fmt.Errorf("%s holds one of the lines that mark projected instructions; remove it", a.Instructions)
		}
	}
	for _, skill := range a.Skills {
		if err := p.addSkill(skill); err != nil {
			return nil, fmt.Errorf("cannot read the skill %s: %w", skill, err)
		}
	}
	return p, nil
}

func (p *Projection) addSkill(dir string) error {
	if filepath.Base(dir) == SkillFile {
		dir = filepath.Dir(dir)
	}
	if _, err := os.Stat(filepath.Join(dir, SkillFile)); err != nil {
		return fmt.Errorf("a skill is a folder that holds %s", SkillFile)
	}
	name := filepath.Base(dir)
	if slices.ContainsFunc(p.files, func(f skillFile) bool { return f.name == path.Join(name, projectedMark) }) {
		return fmt.Errorf("another skill is also named %s; rename one", name)
	}
	p.files = append(p.files, skillFile{name: path.Join(name, projectedMark), perm: 0o600})
	root, err := os.OpenRoot(dir) // so that no symlink brings in a file from elsewhere
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	var size int64
	return fs.WalkDir(root.FS(), ".", func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err == nil && entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case err != nil || entry.IsDir():
			return err
		}
		info, err := root.Stat(file)
		if err != nil {
			return err
		}
		if !info.Mode().IsRegular() {
			return fmt.Errorf("%s is not a regular file", file)
		}
		if size += info.Size(); size > maxSkillBytes {
			return fmt.Errorf("it is larger than the limit of %d MiB", maxSkillBytes>>20)
		}
		data, err := root.ReadFile(file)
		p.files = append(p.files, skillFile{path.Join(name, file), data, 0o600 | info.Mode()&0o100})
		return err
	})
}

// Into puts the projection in a folder, in place of an earlier one. What else
// the folder and its instruction file hold is kept.
func (p *Projection) Into(folder string) error {
	root, err := os.OpenRoot(folder) // the agent writes here too, and may have left symlinks
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	if err := errors.Join(p.writeInstructions(root), p.writeSkills(root)); err != nil {
		return fmt.Errorf("cannot project instructions into %s: %w", folder, err)
	}
	return nil
}

// briefing returns the projection in a folder as text, for an agent that will not
// look there. Nothing is ever projected into the workspace.
func (p *Projection) briefing(folder string) string {
	var text strings.Builder
	if p.instructions != "" {
		fmt.Fprintf(&text, "<instructions>\n%s</instructions>\n\n", p.instructions)
	}
	for _, f := range p.files {
		if skill, file, _ := strings.Cut(f.name, "/"); file == SkillFile {
			fmt.Fprintf(&text, "<skill folder=%q>\n%s\n</skill>\n\n", filepath.Join(folder, filepath.FromSlash(p.layout.Skills), skill), source.Text(string(f.data)))
		}
	}
	if text.Len() == 0 {
		return ""
	}
	return "Follow these instructions throughout the conversation, and use a skill where it applies.\n\n" + text.String()
}

// Withdraw takes a provider's marked block and projected skills out of a folder.
func Withdraw(provider, folder string) error {
	return (&Projection{layout: LayoutOf(provider)}).Into(folder)
}

func (p *Projection) writeInstructions(root *os.Root) error {
	name := p.layout.Instructions
	if info, err := root.Lstat(name); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file; remove it", name)
	}
	old, err := root.ReadFile(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	switch text := withBlock(old, p.instructions); {
	case bytes.Equal(text, old):
		return nil
	case len(text) == 0:
		return root.Remove(name)
	default:
		return atomicfile.Write(filepath.Join(root.Name(), name), text, 0o600)
	}
}

// withBlock returns text with instructions as its marked block, or with no
// block if they are empty. A new block goes first, which leaves the rest of the
// text exactly as it was, with or without a final newline.
func withBlock(text []byte, instructions string) []byte {
	before, after := []byte(nil), text
	if end := bytes.Index(text, []byte(blockEnd)); end >= 0 {
		if begin := bytes.LastIndex(text[:end], []byte(blockBegin)); begin >= 0 {
			before, after = text[:begin], text[end+len(blockEnd):]
		}
	}
	if instructions != "" {
		instructions = blockBegin + instructions + blockEnd
	}
	return bytes.Join([][]byte{before, []byte(instructions), after}, nil)
}

func (p *Projection) writeSkills(root *os.Root) error {
	earlier, err := fs.Glob(root.FS(), path.Join(p.layout.Skills, "*", projectedMark))
	if err != nil {
		return err
	}
	for _, mark := range earlier {
		if err := root.RemoveAll(path.Dir(mark)); err != nil {
			return err
		}
	}
	for _, f := range p.files {
		name := path.Join(p.layout.Skills, f.name)
		if err := root.MkdirAll(path.Dir(name), 0o700); err != nil {
			return err
		}
		if err := root.WriteFile(name, f.data, f.perm); err != nil {
			return err
		}
	}
	return nil
}
