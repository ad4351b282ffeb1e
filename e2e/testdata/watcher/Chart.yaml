apiVersion: v2
name: watcher
version: 1.0.0
