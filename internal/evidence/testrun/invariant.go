package testrun

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/evidence/invariants"
	"github.com/rehearse/rehearse/internal/evidence/verdict"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/scenario/suite"
	"github.com/rehearse/rehearse/internal/search/explore"
)

// addInvariants adds a unit for each invariant of the claims. Nothing is
// searched until one of them runs.
func addInvariants(s *suite.Suite) {
	claims := invariants.NewClaims(&invariants.Searcher{Project: s.Project, Language: s.Language})
	var oneAtATime sync.Mutex // a search may take 200 MB
	for _, claim := range s.Project.Claims {
		for _, invariant := range claim.Invariants {
			name := claim.ID + "/" + invariant.Name
			s.Units = append(s.Units, &suite.Unit{Kind: suite.Invariant, Name: name, File: project.FileName, Claim: &claim, Run: func(ctx context.Context) suite.Test {
				oneAtATime.Lock()
				defer oneAtATime.Unlock()
				test := suite.Test{Name: name, Pos: invariant.Pos, Status: scenario.Passed}
				checkInvariant(ctx, &test, s.Project, claims, invariant)
				return test
			}})
		}
	}
}

// checkInvariant gives a test the verdict on an invariant. As in a scenario, it
// also fails if a run on the way breaks the authority rule.
func checkInvariant(ctx context.Context, test *suite.Test, p *project.Project, claims *invariants.Claims, invariant project.Invariant) {
	fail := func(check string, pos source.Pos, status scenario.Status, message string) {
		test.Status = scenario.Failed
		test.Checks = append(test.Checks, suite.Failure(check, pos, status, message))
	}
	finding, err := claims.Search(ctx, invariant.Name)
	search := verdict.SearchOf(p, &invariants.Job{Document: invariant.Doc}, finding, err)
	if search.Error != "" {
		pos := cmp.Or(search.ErrorAt, test.Pos)
		fail(invariant.Name, pos, scenario.Errored, strings.TrimPrefix(search.Error, pos.String()+": "))
		return
	}
	for i, item := range search.Items() {
		switch v := finding.Verdicts[i]; {
		case v.Check != nil && v.Name != invariant.Name:
		case item.State == verdict.Failed && v.Status == explore.Violated:
			fail(v.Name, test.Pos, scenario.Failed, describe(item, v, invariant.Doc))
		case item.State == verdict.Failed:
			fail(v.Name, test.Pos, scenario.Errored, describe(item, v, invariant.Doc))
		case v.Check == nil:
		case item.State == verdict.Passed:
			test.Note, test.Bound = item.Result, item.Bound
		default:
			test.Status, test.Note = scenario.Unknown, item.Result+"\n"+item.Detail
		}
	}
}

// describe words a verdict that fails, with the run that shows it.
func describe(item verdict.Item, v explore.Verdict, document string) string {
	if v.Check != nil {
		item.Result += ": " + v.Check.String()
	}
	if v.Counterexample == nil {
		return item.Result + "\n" + item.Detail
	}
	return fmt.Sprintf("%s\n%s%s\n\"rehearse explore %s\" writes this run as a scenario.", item.Result, invariants.Responses(v.Counterexample), item.Detail, document)
}
