package diagram

import (
	"encoding/xml"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/internal/workflow"
)

// tangle returns an outline with edges in every direction and labels of every length.
func tangle(seed uint64, nodes int) workflow.Outline {
	random := rand.New(rand.NewPCG(seed, 0))
	kinds := []workflow.NodeKind{workflow.AgentNode, workflow.CheckNode, workflow.DecisionNode, workflow.GateNode, workflow.LoopNode, workflow.CallNode, workflow.EndNode}
	label := func() string { return strings.Repeat("wörd ", random.IntN(12)) }
	var o workflow.Outline
	for i := range nodes {
		id := strconv.Itoa(i)
		o.Nodes = append(o.Nodes, workflow.Node{ID: id, Kind: kinds[random.IntN(len(kinds))], Label: label() + id})
		for j := range random.IntN(5) {
			to := random.IntN(nodes)
			o.Edges = append(o.Edges, workflow.Edge{ID: fmt.Sprint(i, ".", j), From: id, To: strconv.Itoa(to), Label: label(), Repeat: to <= i})
		}
	}
	return o
}

func TestNodesAndLabelsNeverOverlapOrLeaveThePicture(t *testing.T) {
	for seed := range uint64(300) {
		l := arrange(tangle(seed, 1+int(seed)%25))
		var boxes []box
		for _, n := range l.nodes {
			boxes = append(boxes, box{n.x - n.w/2, n.y - n.h/2, n.w, n.h})
		}
		for _, e := range l.edges {
			if e.line == "" {
				t.Fatalf("seed %d: edge %s has no line", seed, e.ID)
			}
			if e.Label != "" {
				boxes = append(boxes, e.labelBox())
			}
		}
		for i, a := range boxes {
			if a.x < l.left || a.x+a.w > l.right || a.y < 0 || a.y+a.h > l.height {
				t.Fatalf("seed %d: %v is outside %d..%d by %d", seed, a, l.left, l.right, l.height)
			}
			for _, b := range boxes[:i] {
				if a.x < b.x+b.w && b.x < a.x+a.w && a.y < b.y+b.h && b.y < a.y+a.h {
					t.Fatalf("seed %d: %v overlaps %v", seed, a, b)
				}
			}
		}
	}
}

func TestRowsFollowTheRun(t *testing.T) {
	o := workflow.Outline{Edges: []workflow.Edge{
		{From: "a", To: "b"}, {From: "a", To: "c"}, {From: "a", To: "d"}, {From: "b", To: "d"},
		{From: "d", To: "a", Repeat: true}, {From: "stray", To: "b"}, {From: "a", To: "nowhere"},
	}}
	for _, id := range []string{"a", "stray", "d", "c", "b"} {
		o.Nodes = append(o.Nodes, workflow.Node{ID: id})
	}
	var got []int
	for _, n := range arrange(o).nodes {
		got = append(got, n.row.index)
	}
	if want := []int{0, 3, 2, 1, 1}; !slices.Equal(got, want) {
		t.Errorf("rows are %v, want %v", got, want)
	}
}

func TestTextStaysTextAndKindsBecomeClasses(t *testing.T) {
	const markup = `"><script>&`
	svg := SVG(workflow.Outline{
		Title: markup + "\x1b\x00",
		Nodes: []workflow.Node{{ID: markup, Kind: workflow.GateNode, Label: markup, Says: []string{markup}}},
		Edges: []workflow.Edge{{ID: markup, From: markup, To: markup, Label: markup, Repeat: true}},
	}, map[string]bool{markup: true})
	var picture struct {
		Groups []struct {
			Class string   `xml:"class,attr"`
			Text  []string `xml:"text"`
		} `xml:"g"`
	}
	if err := xml.Unmarshal([]byte(svg), &picture); err != nil {
		t.Fatal(err)
	}
	want := `[{edge repeat ["><script>&]} {node gate faded [gate "><script>&]}]`
	if got := fmt.Sprint(picture.Groups); got != want || strings.Contains(svg, "<script") {
		t.Errorf("got %s, want %s, in\n%s", got, want, svg)
	}
}

func TestWrap(t *testing.T) {
	for label, want := range map[string][]string{
		"":                            nil,
		"rule 1 (1 repeat, 2 visits)": {"rule 1", "(1 repeat, 2 visits)"},
		strings.Repeat("界", 99):       {strings.Repeat("界", 11), strings.Repeat("界", 11), strings.Repeat("界", 11), strings.Repeat("界", 11) + "…"},
	} {
		if got := edgeFont().wrap(label).lines; !slices.Equal(got, want) {
			t.Errorf("wrap(%q) = %q, want %q", label, got, want)
		}
	}
}

func BenchmarkSVG(b *testing.B) {
	for _, nodes := range []int{200, 2000} {
		o := tangle(1, nodes)
		b.Run(strconv.Itoa(nodes), func(b *testing.B) {
			for b.Loop() {
				SVG(o, nil)
			}
		})
	}
}
