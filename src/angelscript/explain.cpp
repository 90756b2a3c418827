#include "angelscript/explain.hpp"

#include "angelscript/reflected_types.hpp"

namespace uthunk::angelscript {

std::string explain(const std::vector<SourceFile>& sources) {
    ReflectedTypes types;
    const Module module = preprocess(sources, types);
    return to_string(module, module.sections[0]);
}

} // namespace uthunk::angelscript
