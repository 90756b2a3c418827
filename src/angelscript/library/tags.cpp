// GameplayTags::A_B for the tag "A.B".

#include "angelscript/compiler/program.hpp"
#include "angelscript/preprocessor/tokens.hpp"
#include "base/letter_case.hpp"
#include "engine/instances.hpp"
#include "engine/lookup.hpp"
#include "engine/names.hpp"
#include "plan/containers.hpp"
#include "plan/describe.hpp"

#include <algorithm>

namespace uthunk::angelscript {
namespace {

// By the word that stands for each, in lower case.
using TagNames = std::map<std::string, std::string>;

// With its parents.
void add_tag(TagNames& tags, std::string name) {
    for (; !name.empty(); name.resize(name.rfind('.') == std::string::npos ? 0 : name.rfind('.'))) {
        std::string word = base::lower_case(name);
        std::ranges::replace_if(word, std::not_fn(is_word_letter), '_');
        tags.emplace(word, name);
    }
}

// The game's settings are such a list, and so is each of its further files of tags.
void add_tags_of_game(TagNames& tags) {
    const engine::Class type(engine::find_object("/Script/GameplayTags.GameplayTagsList"));
    const engine::Property rows = type ? type.find_property("GameplayTagList") : engine::Property();
    if (!rows) {
        return;
    }
    const plan::Field field = plan::field_of(rows, type);
    const engine::Property tag = plan::reflection_of(*field.type.element->structure).find_property("Tag");
    for (engine::Object list = engine::next_instance(type, true, 0); list && tag;
         list = engine::next_instance(type, true, list.index() + 1)) {
        const plan::Elements elements = plan::elements_of(field.type, list.address() + field.offset);
        for (std::size_t index = 0; index < elements.count; ++index) {
            add_tag(tags, engine::to_string(engine::load_name(elements[index] + tag.offset())));
        }
    }
}

void give_tag(const NativeCall& call) {
    construct_blank(call.type, call.result());
    engine::store_name(call.result(), call.data_as<engine::FName>());
}

} // namespace

void register_tags(Program& program) {
    const auto& scoped = program.vocabulary.scoped;
    const ValueType* type =
        program.vocabulary.words.contains("GameplayTags") ? program.types.find("FGameplayTag") : nullptr;
    if (type == nullptr) {
        return;
    }
    TagNames tags;
    add_tags_of_game(tags);
    for (const std::string& name : program.mod.host.gameplay_tags) {
        add_tag(tags, name);
    }
    for (auto it = scoped.lower_bound({"GameplayTags", ""});
         it != scoped.end() && it->first == "GameplayTags"; ++it) {
        const std::string declaration = fmt::format("$T get_{}() property", it->second);
        if (const auto found = tags.find(base::lower_case(it->second)); found != tags.end()) {
            program.registry.function(
                it->first, *type, declaration, give_tag,
                &program.registry.keep<engine::FName>(engine::make_name(found->second)));
        } else if (!tags.empty()) {
            program.registry.explain_absence(it->second, "neither the game's settings nor the mod's "
                                                         "Config/DefaultGameplayTags.ini list such a tag");
        } else { // a dump has no list, so the script may well be right
            program.registry.function(
                it->first, *type, declaration,
                [](const NativeCall& call) {
                    fail("GameplayTags::{} is unknown: the game lists no tags, and the mod has no "
                         "Config/DefaultGameplayTags.ini",
                         call.data_as<std::string>());
                },
                &it->second);
        }
    }
}

} // namespace uthunk::angelscript
