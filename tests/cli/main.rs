//! Tests that run the real binary, through a shell as a user would.
#![cfg(unix)]

mod authoring;
mod cliffs;
mod corners;
mod corpus;
mod edits;
mod expressions;
mod formatting;
mod generated;
mod grounds;
mod language_server;
mod layouts;
mod limits;
mod maps;
mod outputs;
mod pictures;
mod processes;
mod queries;
mod reading;
mod requirements;
mod routes;
mod searching;
mod setting;
mod stacks;
mod streams;
mod support;
mod transcripts;
mod verdicts;
mod watching;
mod world_pictures;
mod worlds;
