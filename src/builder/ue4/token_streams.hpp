#pragma once

// A class's token stream, from 5.3 its schema, tells the collector where its instances have references. Its
// format is the engine's secret, so only the engine's UClass::AssembleReferenceTokenStream can make one.

#include "engine/reflection.hpp"

namespace uthunk::builder::ue4 {

// Throws the reason if this game does not show that function.
void require_token_streams();

// For a linked class that has no token stream, or one of its own, which is replaced.
void assemble_token_stream(engine::Class type);

// Has the collector call `callback` whenever it reaches an instance of the class, which must have its own
// token stream. That may be on any of the collector's threads.
void set_trace_callback(engine::Class type, void (*callback)(void* object, void* collector));

} // namespace uthunk::builder::ue4
