package project

import (
	"cmp"
	"errors"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/data/yamltree"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
)

// Version is the version of the project file.
const Version = 1

// An Agent says how to start a live agent.
type Agent struct {
	Command        []string
	Provider, Mode string
	Instructions   string   // a file's name, or ""
	Skills         []string // names of folders
	Env            []string // the declared secrets that it gets
}

// Replies are texts for the search to try in one conversation.
type Replies struct {
	Conversation string // or "person"
	Texts        []string
}

// An Ignore excuses a missed mutant.
type Ignore struct {
	Pos                source.Pos
	File               string // resolved
	Operator, Original string
	Line               int // zero for any
	Reason             string
}

// A decoder reads a project file, and notes every problem.
type decoder struct {
	yamltree.Reader
	project *Project
}

func (p *Project) decode(file *source.File) error {
	root, err := yamltree.Parse(file)
	if err != nil {
		return err
	}
	d := &decoder{project: p}
	// Another version's keys would only add noise.
	if v := root.Get("version"); v != nil && v.Value() != float64(Version) {
		d.Errorf(v, "this rehearse reads only version %d, written as a number", Version)
		return d.Err()
	}
	root = d.Map(root, "version", "workflows", "exclude", "components", "scripts", "golden", "agents", "claims",
		"authority", "replies", "ignore", "fixtures", "untested", "secrets")
	if root != nil && root.Get("version") == nil {
		return errors.Join(source.Errorf(file.Pos(0), "the project file has no version; start it with \"version: %d\"", Version), d.Err())
	}
	d.layout(root)
	if n := root.Get("authority"); n != nil {
		p.Authority = d.Bool(n)
	}
	p.Agents = map[string]Agent{}
	p.Grants = workflow.Grants{}
	for _, f := range d.Fields(root.Get("agents")) {
		p.Agents[f.Key.Text] = d.agent(f)
	}
	for _, f := range d.Fields(root.Get("replies")) {
		p.Replies = append(p.Replies, Replies{f.Key.Text, each(d, f.Value, d.replyText)})
	}
	p.Claims = each(d, root.Get("claims"), d.claim)
	d.checkUnique(root.Get("claims"))
	p.Ignore = each(d, root.Get("ignore"), d.ignore)
	p.Untested = each(d, root.Get("untested"), d.text)
	p.Secrets = each(d, root.Get("secrets"), d.variable)
	return d.Err()
}

// each reads a list.
func each[T any](d *decoder, list *yamltree.Node, read func(*yamltree.Node) T) (items []T) {
	for _, n := range d.List(list) {
		items = append(items, read(n))
	}
	return items
}

func (d *decoder) layout(root *yamltree.Node) {
	p := d.project
	if n := root.Get("workflows"); n != nil {
		problems := len(d.Problems)
		if p.Workflows = each(d, n, d.folder); len(p.Workflows) == 0 && len(d.Problems) == problems {
			d.Errorf(n, "it is empty; list at least one folder, such as [.]")
		}
	}
	p.Exclude = each(d, root.Get("exclude"), d.path)
	p.Components = each(d, root.Get("components"), d.folder)
	p.Scripts = cmp.Or(d.path(root.Get("scripts")), p.Scripts)
	p.Golden = cmp.Or(d.path(root.Get("golden")), p.Golden)
	p.Fixtures = each(d, root.Get("fixtures"), d.path)
}

// text reads text that may not be empty.
func (d *decoder) text(n *yamltree.Node) string {
	if n != nil && n.Kind == yamltree.String && strings.TrimSpace(n.Text) == "" {
		d.Errorf(n, "it is empty; give it a value")
	}
	return d.String(n)
}

func (d *decoder) positive(n *yamltree.Node) int {
	problems := len(d.Problems)
	i := d.Int(n)
	if n != nil && i < 1 && len(d.Problems) == problems {
		d.Errorf(n, "it counts from 1")
	}
	return i
}

func (d *decoder) path(n *yamltree.Node) string {
	if written := d.text(n); written != "" {
		return d.project.name(".", written)
	}
	return ""
}

func (d *decoder) folder(n *yamltree.Node) string {
	name := d.path(n)
	switch {
	case name == "" || d.project.isDir(name):
	case d.project.isFile(name):
		d.Errorf(n, "%q is a file; name the folder that holds it", n.Text)
	default:
		d.Errorf(n, "there is no folder %q; paths start from the folder of %s", n.Text, FileName)
	}
	return name
}

func (d *decoder) document(n *yamltree.Node) string {
	written := d.text(n)
	if written == "" {
		return ""
	}
	name, err := d.project.Resolve(written)
	if err != nil {
		d.Errorf(n, "%v", err)
	}
	return name
}

func (d *decoder) agent(f yamltree.Field) Agent {
	n := d.Map(f.Value, "command", "provider", "mode", "instructions", "skills", "env", "workspace")
	command := n.Get("command")
	if grant := n.Get("workspace"); grant != nil { // scenarios need that, and no command
		d.project.Grants[f.Key.Text] = providers.Access(d.OneOf(grant, string(providers.ReadAccess), string(providers.EditAccess)))
	} else {
		command = d.Require(n, "command")
	}
	if command != nil && command.Kind == yamltree.List && len(command.Items) == 0 {
		d.Errorf(command, "the command is empty; list the program and its arguments")
	}
	return Agent{
		Command:      d.Strings(command),
		Provider:     d.text(n.Get("provider")),
		Mode:         d.text(n.Get("mode")),
		Instructions: d.path(n.Get("instructions")),
		Skills:       each(d, n.Get("skills"), d.path),
		Env:          each(d, n.Get("env"), d.variable),
	}
}

// variable reads the name of an environment variable. It does not quote a wrong
// one, which may hold the value.
func (d *decoder) variable(n *yamltree.Node) string {
	name := d.text(n)
	if strings.Contains(name, "=") || strings.HasPrefix(name, "$") {
		d.Errorf(n, "give only the variable's name, such as DEPLOY_TOKEN; its value comes from the environment")
	}
	return name
}

// replyText takes text as it is, and any other value as its JSON.
func (d *decoder) replyText(n *yamltree.Node) string {
	if n.Kind == yamltree.String {
		return n.Text
	}
	return value.JSON(n.Value())
}

func (d *decoder) ignore(item *yamltree.Node) Ignore {
	n := d.Map(item, "file", "operator", "original", "line", "reason")
	return Ignore{
		Pos:      item.Pos,
		File:     d.document(d.Require(n, "file")),
		Operator: d.text(d.Require(n, "operator")),
		Original: d.String(d.Require(n, "original")),
		Line:     d.positive(n.Get("line")),
		Reason:   d.text(d.Require(n, "reason")),
	}
}
