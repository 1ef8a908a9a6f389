package config

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/baton/baton/internal/support/lazy"
)

// skills reads every */SKILL.md of a folder.
func (d *decoder) skills(at place, n *yaml.Node) []Skill {
	dir := d.path(at, n)
	folders, err := os.ReadDir(dir)
	if err != nil {
		d.add(at, "%v; name a folder that holds NAME/SKILL.md files", err)
		return nil
	}
	var skills []Skill
	found := false
	for _, folder := range folders {
		path := filepath.Join(dir, folder.Name(), "SKILL.md")
		if _, err := os.Stat(path); err != nil && !errors.Is(err, os.ErrPermission) {
			continue
		}
		found = true
		text, ok := d.include(at, n, path, holdsSkill)
		if !ok {
			continue
		}
		skill, err := parseSkill(text)
		if err != nil {
			d.fail(at, n, "%s: %v", path, err)
			continue
		}
		skill.Name = cmp.Or(skill.Name, folder.Name())
		skills = append(skills, skill)
	}
	if !found {
		d.fail(at, n, "%s holds no NAME/SKILL.md; give each skill a folder there", dir)
	}
	return skills
}

var frontMatter = lazy.Regexp(`(?s)\A(\s*---[ \t]*\n.*?\n)---[ \t]*(?:\n|\z)`)

// parseSkill leaves other front matter keys alone, since skills are shared between programs.
func parseSkill(text string) (Skill, error) {
	const fix = "start the file with a line of ---, then description: TEXT, then --- again"
	match := frontMatter().FindStringSubmatch(text)
	if match == nil {
		return Skill{}, fmt.Errorf("there is no front matter; %s", fix)
	}
	head, err := parseDocument(match[1])
	if err != nil {
		return Skill{}, err
	}
	skill := Skill{Body: strings.TrimSpace(text[len(match[0]):])}
	if _, name := child(head.root, "name"); name != nil {
		skill.Name = strings.TrimSpace(name.Value)
	}
	if _, description := child(head.root, "description"); description != nil {
		skill.Description = strings.TrimSpace(description.Value)
	}
	if skill.Description == "" {
		return skill, fmt.Errorf("there is no description; %s", fix)
	}
	return skill, nil
}

func (r *resolver) skills() {
	seen := map[string]bool{}
	for _, skill := range r.agent.Skills {
		if skill.Name == "" || seen[skill.Name] {
			r.add(place{"skills_dir"}, "the skill name %q is empty or taken; give each skill its own", brief(skill.Name))
		}
		seen[skill.Name] = true
	}
}
