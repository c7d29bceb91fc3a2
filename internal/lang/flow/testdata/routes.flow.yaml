version: 1
start: a
steps:
  a: {kind: agent, agent: x, prompt: p, next: b}
  b: {kind: check, command: t, next: g, unresolved: nowhere} # want dangling-target steps.b.unresolved
  g:
    kind: gate
    question: q
    decisions:
      plain: a # want unbounded-cycle steps.g.decisions.plain
      first: {returnTo: b, max: 1, atLimit: h} # want duplicate-repeat steps.g.decisions.first.returnTo
      second: {returnTo: b, max: 2, atLimit: i} # want duplicate-repeat steps.g.decisions.second.returnTo
      forward: {returnTo: done, max: 1, atLimit: j} # want not-a-repeat steps.g.decisions.forward.returnTo
  h: {kind: agent, agent: x, prompt: p, next: h} # want unbounded-cycle steps.h.next
  i: {kind: agent, agent: x, prompt: p, next: i2}
  i2: {kind: agent, agent: x, prompt: p, next: {returnTo: i2, max: 1, atLimit: i}} # want unbounded-cycle steps.i2.next.atLimit
  j: {kind: agent, agent: x, prompt: p, next: {returnTo: j, max: 1, atLimit: gone}} # want dangling-target steps.j.next.atLimit
  island: {kind: agent, agent: x, prompt: "{shore.text} {a.text}", next: done} # want unreachable-step steps.island
  shore: {kind: agent, agent: x, prompt: p, next: island} # want unreachable-step steps.shore
  done: {kind: end}
