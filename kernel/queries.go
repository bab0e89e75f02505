package kernel

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"omicos/kernel/frame"
)

// queryTimeout keeps a question from holding up the cells behind it.
const queryTimeout = 5 * time.Second

func ask[Answer any](k *supervised, question string, arguments ...any) (Answer, error) {
	return askWithin[Answer](k, queryTimeout, question, arguments...)
}

// askWithin takes zero for no limit.
func askWithin[Answer any](k *supervised, limit time.Duration, question string, arguments ...any) (Answer, error) {
	k.turn.Lock()
	defer k.turn.Unlock()
	for _, argument := range arguments {
		question += fmt.Sprint("\n", argument)
	}
	k.send(frame.Query, []byte(question))
	if limit > 0 {
		defer time.AfterFunc(limit, k.Interrupt).Stop()
	}
	var reply struct {
		Answer  Answer `json:"answer"`
		Problem string `json:"problem"`
	}
	err := k.awaitReply(&reply)
	if reply.Problem != "" {
		err = errors.New(reply.Problem)
	}
	return reply.Answer, err
}

func (k *supervised) Variables() ([]Variable, error) { return ask[[]Variable](k, "variables") }

func (k *supervised) Complete(code string, cursor int) (Completion, error) {
	cursor = min(max(cursor, 0), len(code))
	found, err := ask[struct {
		Typed   string   `json:"typed"`
		Matches []string `json:"matches"`
	}](k, "complete", code[strings.LastIndexByte(code[:cursor], '\n')+1:cursor])
	return Completion{Start: max(0, cursor-len(found.Typed)), Matches: found.Matches}, err
}

func (k *supervised) Help(code string, cursor int) (string, error) {
	name := nameAt(code, min(max(cursor, 0), len(code)))
	if name == "" {
		return "", nil
	}
	return ask[string](k, "help", name)
}

// nameAt returns the dotted name that cursor touches or, between arguments, the one being called.
func nameAt(code string, cursor int) string {
	outsideName := func(r rune) bool { return r < 0x80 && !strings.ContainsRune(nameCharacters, r) }
	start := strings.LastIndexFunc(code[:cursor], outsideName) + 1
	end := len(code)
	if length := strings.IndexFunc(code[cursor:], func(r rune) bool { return r == '.' || outsideName(r) }); length >= 0 {
		end = cursor + length
	}
	if name := strings.Trim(code[start:end], ".:"); name != "" {
		return name
	}
	for i, depth := cursor-1, 0; i > 0; i-- {
		switch {
		case code[i] == ')':
			depth++
		case code[i] == '(' && depth == 0:
			return nameAt(code[:i], i)
		case code[i] == '(':
			depth--
		}
	}
	return ""
}

const nameCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.:"
