package chat

import (
	"context"
	"errors"

	"omicos/internal/op"
)

// Answer is all that a question got.
type Answer struct {
	Messages []*Message `json:"messages"`
	// Unfinished says that the turn was stopped or failed. The last message's note says why.
	Unfinished bool   `json:"unfinished"`
	Tokens     Tokens `json:"tokens"`
}

// Follower is told of a turn as it goes.
type Follower interface {
	// Text gets each piece of a message once, and Ended then the whole.
	Text(piece string)
	Ended(*Message)
	Doing(Live)
}

// Follow returns when a question's turn has ended.
func Follow(ctx context.Context, client op.Client, question Message, follower Follower) (answer Answer, err error) {
	for in := (WatchInput{After: question.ID}); ; {
		view, err := OpWatch.Call(ctx, client, in)
		if err != nil {
			return answer, err
		}
		in.Seen, answer.Tokens = view.Version, view.Tokens
		for _, message := range view.Messages {
			if message.Turn != question.ID {
				return answer, nil
			}
			if message.ID != in.Live {
				in.Have = 0
			}
			follower.Text(message.Text[min(in.Have, len(message.Text)):])
			follower.Ended(message)
			answer.Messages, answer.Unfinished = append(answer.Messages, message), message.Unfinished
			in.After, in.Have = message.ID, 0
		}
		switch live := view.Live; {
		case view.Behind:
		case view.Problem != "":
			return answer, errors.New(view.Problem)
		case live == nil || live.Turn != question.ID:
			return answer, nil
		default:
			if in.Live = live.ID; live.From == in.Have { // else some was skipped, and comes with the message
				follower.Text(live.Text)
				in.Have += len(live.Text)
			}
			follower.Doing(*live)
		}
	}
}
