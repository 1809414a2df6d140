package secret

// Placeholders has each placeholder that was given out, followed by what it stands for.
func (m *Masker) Placeholders() (pairs []string) {
	for secret := range m.numbers {
		pairs = append(pairs, m.placeholder(secret), secret)
	}
	return pairs
}
