package finding

// Comparable wraps an error whose type is a slice, at which == would panic. errors.As still reaches it.
func Comparable(err error) error { return &wrappedError{err} }

type wrappedError struct{ error }

func (w *wrappedError) Unwrap() error { return w.error }
