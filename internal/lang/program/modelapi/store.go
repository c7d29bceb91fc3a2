package modelapi

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"

	"github.com/rehearse/rehearse/internal/data/value"
)

// A store is what Responses and Messages keep between requests, by id.
type store struct {
	histories     map[string][]value.Value // of responses and conversations
	objects       map[string]value.Value   // responses and their items; nil if sent with store: false
	threads       map[string]*value.Object // by a message: its request, with the message added
	conversations int
}

func newStore() store {
	return store{histories: map[string][]value.Value{}, objects: map[string]value.Value{}, threads: map[string]*value.Object{}}
}

// reference returns the id in a field that holds one, bare or in an object.
func reference(body *value.Object, field string) string {
	return cmp.Or(text(body, field), text(body, field, "id"))
}

// recall returns a request's input with all that it refers to, and the fields
// that this has used up. An id from before the run is left, to be seen in the trace.
func (s *StandIn) recall(body *value.Object) (input []value.Value, found []string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, field := range []string{"previous_response_id", "conversation"} {
		id := reference(body, field)
		if earlier, ok := s.stored.histories[id]; ok {
			input, found = append(input, earlier...), append(found, field)
		} else if _, sent := s.stored.objects[id]; sent {
			return nil, nil, notStored(id)
		}
	}
	for _, item := range list(value.At(body, "input")) {
		kind, id := text(item, "type"), text(item, "id")
		if said, ok := item.(string); ok {
			item = value.ObjectOf("role", "user", "content", said)
		} else if kind == "item_reference" || kind == "" && id != "" && text(item, "role") == "" {
			if item = s.stored.objects[id]; item == nil {
				return nil, nil, notStored(id)
			}
		}
		input = append(input, item)
	}
	return input, found, nil
}

func notStored(id string) error {
	return fmt.Errorf("it refers to %q, which this run has not stored, so the service would refuse it", id)
}

func (s *StandIn) remember(body *value.Object, input []value.Value, sent object) {
	response, _ := value.Parse(line(sent)) // it is our own JSON
	items := value.ItemsAt(response, "output")
	whole := slices.Concat(input, items)
	s.mu.Lock()
	defer s.mu.Unlock()
	if id := reference(body, "conversation"); id != "" {
		s.stored.histories[id] = whole
	}
	id := text(response, "id")
	if value.At(body, "store") == false {
		s.stored.objects[id] = nil
		return
	}
	s.stored.histories[id], s.stored.objects[id] = whole, response
	for _, item := range items {
		s.stored.objects[text(item, "id")] = item
	}
}

// recallThread fills in a request that continues a thread of Messages, as the SDK's
// tool runner does. The thread holds the history, the system text and the tools.
func (s *StandIn) recallThread(body *value.Object) (*value.Object, error) {
	id := text(body, "thread", "previous_message_id")
	if id == "" {
		return body, nil
	}
	s.mu.Lock()
	earlier := s.stored.threads[id]
	s.mu.Unlock()
	if earlier == nil {
		return nil, notStored(id)
	}
	whole := body.Clone()
	for _, field := range []string{"system", "tools"} {
		whole.Set(field, cmp.Or(value.At(body, field), value.At(earlier, field)))
	}
	whole.Set("messages", value.NewArray(slices.Concat(value.ItemsAt(earlier, "messages"), value.ItemsAt(body, "messages"))...))
	return whole, nil
}

func (s *StandIn) rememberThread(body *value.Object, sent object) {
	if value.At(body, "thread") == nil {
		return
	}
	message, _ := value.Parse(line(sent)) // it is our own JSON
	whole := body.Clone()
	whole.Set("messages", value.NewArray(append(slices.Clone(value.ItemsAt(body, "messages")), message)...))
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stored.threads[text(message, "id")] = whole
}

// sendStoredResponse serves a program that polls for a response.
func (s *StandIn) sendStoredResponse(w http.ResponseWriter, id string) error {
	s.mu.Lock()
	response := s.stored.objects[id]
	s.mu.Unlock()
	if response == nil {
		return notStored(id)
	}
	sendJSON(w, http.StatusOK, response)
	return nil
}

func (s *StandIn) startConversation(w http.ResponseWriter, body *value.Object) {
	s.mu.Lock()
	s.stored.conversations++
	id := fmt.Sprint("conv_", s.stored.conversations)
	s.stored.histories[id] = value.ItemsAt(body, "items")
	s.mu.Unlock()
	sendJSON(w, http.StatusOK, object{"id": id, "object": "conversation", "created_at": created, "metadata": object{}})
}
