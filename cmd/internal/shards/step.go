package shards

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"

	"github.com/ballast-ml/ballast/data/shard"
	"github.com/ballast-ml/ballast/learn/certify"
	"github.com/ballast-ml/ballast/model"
)

// The stages of prediction, and then those of training, in their order.
const (
	reading  stage = "read"
	offering stage = "offer"
	relaying stage = "relay"
	starting stage = "start"
	rounding stage = "round"
	listing  stage = "list"
	tallying stage = "tally"
	summing  stage = "sum"
	writing  stage = "write"

	surveying  stage = "survey"
	drawing    stage = "draw"
	hopping    stage = "hop"
	reaching   stage = "reach"
	sizing     stage = "size"
	extracting stage = "extract"

	fetching stage = "fetch" // in which no shard takes a step
)

var steps = map[stage]func(*step) error{
	reading: (*step).prepare, offering: (*step).offer, relaying: (*step).relay, starting: (*step).start, rounding: (*step).round,
	listing: (*step).list, tallying: (*step).tally, summing: (*step).sum, writing: (*step).write,
	surveying: (*step).survey, drawing: (*step).draw, hopping: (*step).hop, reaching: (*step).reach, sizing: (*step).size, extracting: (*step).extract,
}

// Writer writes a shard's predictions. The decisions may be nil.
type Writer func(path string, p *model.Prediction, decisions *certify.Decisions) error

// step is one shard's turn.
type step struct {
	order
	ctx    context.Context
	folder folder
	shard  int
	mail   shard.Mail
	writer Writer
	report report
}

// Step carries out the order in a shard's inbox.
func Step(ctx context.Context, work string, number int, mail shard.Mail, write Writer) error {
	mail.Address = strconv.Itoa(number)
	s := &step{ctx: ctx, folder: folder(work), shard: number, mail: mail, writer: write}
	if err := mail.Get("order", &s.order); err != nil {
		return err
	}
	switch {
	case s.Protocol != protocol || steps[s.Stage] == nil:
		return fmt.Errorf("the order comes from another version of ballast; install the same one on the driver and the executors")
	case number >= s.Shards:
		return fmt.Errorf("there is no shard %d among %d", number, s.Shards)
	}
	if _, err := os.Stat(s.folder.path("nodes")); err != nil {
		return fmt.Errorf("%s has no shards (%w); every executor must reach that folder by the same path", work, errors.Unwrap(err))
	}
	if s.folder.table("nodes", number) != "" {
		if err := steps[s.Stage](s); err != nil {
			return err
		}
	}
	return mail.Put(leaderAddress, mail.Address, s.report)
}

func (s *step) save(name string, value any) error {
	return s.folder.save(s.mail.Address+"."+name, value)
}
func (s *step) load(name string, value any) error {
	return s.folder.load(s.mail.Address+"."+name, value)
}
