"""What a scenario does to passengers: queues, crowds, missed flights, and moves to other places."""
