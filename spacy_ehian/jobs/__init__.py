"""Run a pipeline over many claims: in a resumable job, in a data set or on Ray."""
