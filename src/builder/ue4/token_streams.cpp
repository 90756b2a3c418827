#include "builder/ue4/token_streams.hpp"

#include "engine/features.hpp"

namespace uthunk::builder::ue4 {

void require_token_streams() {
    engine::require(engine::Feature::new_references);
}

void assemble_token_stream(engine::Class type) {
    require_token_streams();
    reinterpret_cast<void (*)(void* type, bool force)>(engine::current().assemble_token_stream)(
        type.address(), true);
}

void set_trace_callback(engine::Class type, void (*callback)(void*, void*)) {
    require_token_streams();
    // ClassAddReferencedObjects. The collector takes it from the token stream, and not from the class.
    engine::store(type.address(), engine::layout().building.constructor + 2 * std::ptrdiff_t{sizeof(void*)},
                  callback);
    assemble_token_stream(type);
}

} // namespace uthunk::builder::ue4
