"""What a cluster keeps outside its servers, in Redis or for tests in memory."""
