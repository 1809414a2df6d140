package literal

// Script is the values in a shell or PowerShell script, at any depth.
type Script struct {
	Assignments []Assignment
	// Pipelines has each command once, also one that stands alone.
	Pipelines [][]Command
	Comments  []Text
	// Unread is what follows a syntax error.
	Unread Text
}

// Assignment gives a value to a variable, a property or a key.
type Assignment struct {
	Name  string
	Value Text
}

// Command is a command with its arguments, a call of a method, or a list of values.
type Command struct {
	Words []Text
	// IsValues says that the words name no program. In a pipeline they are what is passed on.
	IsValues bool
	// Input is its here-document or here-string, and Output the file that it is redirected to.
	Input  Text
	Output string
}

// Node is a value of a YAML, JSON or TOML document.
type Node struct {
	// Key is empty for the item of a list.
	Key string
	// Text is empty for a list or a map.
	Text     Text
	Children []Node
}

// Get is the text of a map's entry, or empty.
func (n Node) Get(key string) Text {
	for _, child := range n.Children {
		if child.Key == key {
			return child.Text
		}
	}
	return Text{}
}
