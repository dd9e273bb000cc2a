package broken

type Order struct{ ID Missing }
