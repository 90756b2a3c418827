// Static meshes, and the members that place a scene component. They hold values, and nothing acts on those.
#include "ue4/content/natives.hpp"

namespace sandbox {

void declare_meshes(Declarer& declare) {
    declare.reopen("SceneComponent");
    declare.member("Vector RelativeLocation", by_generation(284, 320), visible);
    declare.member("Rotator RelativeRotation", by_generation(296, 344), visible);
    declare.member("Vector RelativeScale3D", by_generation(308, 368), visible);
    declare.add_class("MaterialInterface", "Object").flags |= CLASS_Abstract;
    declare.add_class("Material", "MaterialInterface");
    declare.add_struct("StaticMaterial", automatic, 8, STRUCT_Native);
    declare.members("MaterialInterface* MaterialInterface, Name MaterialSlotName", visible);
    declare.add_class("StaticMesh", "Object", by_generation(336, 656));
    declare.member("Array<StaticMaterial> StaticMaterials", by_generation(136, 352), visible);
    declare.reopen("StaticMeshComponent");
    declare.member("StaticMesh* StaticMesh", by_generation(1160, 1400), visible | object_ptr);
    declare.add_class("StaticMeshActor", "Actor");
    declare.members("StaticMeshComponent* StaticMeshComponent",
                    visible | CPF_EditConst | CPF_ExportObject | CPF_InstancedReference | object_ptr);
}

void finish_meshes() {
    member_of(default_object(require<UClass>("/Script/Engine.SceneComponent")), "RelativeScale3D")
        .set_triple({1, 1, 1});
}

} // namespace sandbox
