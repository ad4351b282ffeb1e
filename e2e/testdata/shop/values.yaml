# A new edition changes every object that has a body, the Role included.
edition: first
seed: false
