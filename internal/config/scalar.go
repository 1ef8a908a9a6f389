package config

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"

	"gopkg.in/yaml.v3"
)

// setScalar parses text into a count, amount, duration or flag. A plain count must be positive,
// because its zero stands for "unset"; one behind a pointer may be 0.
func setScalar(v reflect.Value, text string) error {
	least := 1
	if v.Kind() == reflect.Pointer {
		v.Set(reflect.New(v.Type().Elem()))
		v, least = v.Elem(), 0
	}
	text = strings.TrimSpace(text)
	var err error
	switch target := v.Addr().Interface().(type) {
	case *time.Duration:
		*target, err = parseDuration(text)
	case *bool:
		*target, err = parseFlag(text)
	case *int:
		*target, err = parseCount(text, least)
	case *float64:
		*target, err = parseAmount(text)
	}
	if err != nil && text != "" {
		return fmt.Errorf("cannot use %q; %w", brief(text), err)
	}
	return err
}

func parseDuration(text string) (time.Duration, error) {
	duration, err := time.ParseDuration(strings.ReplaceAll(text, " ", ""))
	if err != nil || duration <= 0 {
		return 0, errors.New("write a length of time with its unit, such as 30s, 10m or 1h30m")
	}
	return duration, nil
}

func parseFlag(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	}
	return false, errors.New("write true or false")
}

func parseCount(text string, least int) (int, error) {
	const most = min(1<<53, math.MaxInt)
	number, err := parseAmount(text)
	// 100.000 is a hundred in some countries and a hundred thousand in others.
	grouped := strings.HasSuffix(text, ".000")
	if err != nil || grouped || number != math.Trunc(number) || number < float64(least) || number > most {
		return 0, fmt.Errorf("write a whole number from %d up, in digits only", least)
	}
	return int(number), nil
}

func parseAmount(text string) (float64, error) {
	number, err := strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64)
	if err != nil || !IsAmount(number) {
		return 0, errors.New("write a number that is not negative, such as 2 or 0.25")
	}
	return number, nil
}

// IsAmount reports a number that is finite and not negative.
func IsAmount(number float64) bool { return number >= 0 && !math.IsInf(number, 0) }

// typedScalar returns a scalar that is a null, a flag or a decimal number.
func typedScalar(n *yaml.Node) (any, bool) {
	switch n.ShortTag() {
	case "!!null":
		return nil, true
	case "!!bool":
		return strings.EqualFold(n.Value, "true"), true
	case "!!int", "!!float":
		text := strings.ReplaceAll(n.Value, "_", "")
		if digits := strings.TrimLeft(text, "+-"); len(digits) > 1 && digits[0] == '0' && digits[1] != '.' {
			return nil, false
		}
		if whole, err := strconv.Atoi(text); err == nil {
			return whole, true
		}
		if number, err := strconv.ParseFloat(text, 64); err == nil && IsAmount(math.Abs(number)) {
			return number, true
		}
	}
	return nil, false
}
