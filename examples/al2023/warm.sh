#!/bin/bash
ctr --namespace k8s.io images pull public.ecr.aws/docker/library/python:3.13
