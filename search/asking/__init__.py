"""From a question, however it is put, to the images that answer it. Nothing here knows of marks or learners."""
