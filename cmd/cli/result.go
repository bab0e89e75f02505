package cli

// printResult takes a command's result and prints it, as JSON or for a person.
func printResult[T any](asJSON bool, forPerson func(T) error) func(T, error) error {
	return func(result T, err error) error {
		switch {
		case err != nil:
			return err
		case asJSON:
			return printJSON(result)
		}
		return forPerson(result)
	}
}
