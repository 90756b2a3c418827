#include "plan/lifetime.hpp"

#include "engine/reflection.hpp"
#include "engine/strings.hpp"
#include "os/log.hpp"
#include "plan/describe.hpp"

namespace uthunk::plan {

void initialize(const Type& type, std::byte* value) {
    if (type.kind != Kind::string && !type.plain) {
        engine::Property(type.property).initialize_zeroed(value);
    }
}

void destroy(const Type& type, std::byte* value) {
    if (type.kind == Kind::string) {
        engine::clear_string(value);
    } else if (!type.plain) {
        engine::Property(type.property).destroy(value);
    }
}

void reset(const Type& type, std::byte* value) {
    if (type.kind == Kind::boolean) {
        write_bool(type, value, false);
        return;
    }
    destroy(type, value);
    std::memset(value, 0, type.size);
    initialize(type, value);
}

void write_object(const Type& type, std::byte* value, engine::Object object) {
    if (object && !passes(type.object_class, object.type())) {
        fail("object {} is not a {}", object.full_name(), type.object_class.name);
    }
    if (object && !passes(type.base_class, engine::Struct(object))) {
        fail("object {} is not a subclass of {}", object.full_name(), type.base_class.name);
    }
    engine::store(value, 0, object.address());
}

void destroy_params(const Function& function, std::byte* block) {
    for (const Param& param : function.params) {
        destroy(param.type, block + param.offset);
    }
    if (function.result) {
        destroy(function.result->type, block + function.result->offset);
    }
}

void initialize_locals(const Function& function, std::byte* block) {
    // Script expects what the constructor gives, such as a transform's unit scale, even of plain data.
    for (const Field& local : function.locals) {
        engine::Property(local.type.property).initialize_zeroed(block + local.offset);
    }
}

void destroy_locals(const Function& function, std::byte* block) {
    for (const Field& local : function.locals) {
        destroy(local.type, block + local.offset);
    }
}

} // namespace uthunk::plan
