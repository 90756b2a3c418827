#include "plan/enter.hpp"

#include "engine/frame.hpp"
#include "engine/in_use.hpp"
#include "plan/describe.hpp"
#include "plan/lifetime.hpp"

namespace uthunk::plan {

void process_event_despite_index(void* self, void* function, std::byte* block) {
    const int offset = engine::layout().function.native_index;
    const auto index =
        engine::layout().major == 3 ? engine::load<std::uint16_t>(function, offset) : std::uint16_t{0};
    if (index == 0) {
        return engine::process_event(self, function, block);
    }
    engine::store(function, offset, std::uint16_t{0});
    engine::process_event(self, function, block);
    engine::store(function, offset, index);
}

void enter_engine(const Function& function, void* self, std::byte* block) {
    const engine::CountedCall counted(function.uses_objects ? 1 : 0);
    if (function.route != Route::exec) {
        process_event_despite_index(self, function.handle.object, block);
        return;
    }
    engine::OutRecords records(UTHUNK_STACK_ARRAY(engine::FOutParmRec, function.reference_count + 1));
    for (const Param& param : function.params) {
        if (param.by_reference()) {
            records.add(param.type.property, block + param.offset);
        }
    }
    engine::FrameStorage frame({.function = function.handle.object,
                                .object = self,
                                .code = function.script,
                                .locals = block,
                                .first_property = function.first_property,
                                .out_params = records.head()});
    reflection_of(function).exec()(self, frame.address(),
                                   function.result ? block + function.result->offset : nullptr);
}

} // namespace uthunk::plan
