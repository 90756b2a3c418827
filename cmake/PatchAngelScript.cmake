# Where AngelScript's compiler asks for the dialect's rules. The changes are made in a copy in the build folder. The
# members that they add to asCCompiler are in cmake/angelscript_dialect.cpp.

include("${CMAKE_CURRENT_LIST_DIR}/ReplaceExactly.cmake")

# Replaces `old`, which must be in the file exactly `count` times. `<old>` in `new` stands for it.
function(uthunk_edit_angelscript file count old new)
    if(NOT DEFINED text_of_${file})
        file(READ "${UTHUNK_ANGELSCRIPT_DIR}/angelscript/source/${file}" text_of_${file})
        string(REPLACE "\r" "" text_of_${file} "${text_of_${file}}")
    endif()
    uthunk_replace_exactly(text_of_${file} "AngelScript's ${file}" ${count} "${old}" "${new}")
    return(PROPAGATE text_of_${file})
endfunction()

# Fills `folder` with the library's source and include folders.
function(uthunk_patch_angelscript folder)
    uthunk_edit_angelscript(as_compiler.h 1 "	void CompileDeclaration(" [[
	bool CompileReference(asCScriptNode *decl, const asCDataType &declared, asCByteCode *bc);
	void KeepTemporaries(asCExprContext *ctx);
	bool PrepareMember(asCScriptNode *dot, asCExprContext *ctx, asCString &name);
	bool FitsAccessor(asCScriptFunction *func, const asCString &name, bool isIndexed, asUINT values);
	int  CallAccessor(asCExprContext *ctx, int funcId, asCArray<asCExprContext*> &args, asCScriptNode *node);
	bool CanBeWrittenThrough(const asCDataType &param, asCExprContext *ctx, asCScriptNode *node);
	bool ComparesHandles(asCExprContext *lctx, asCExprContext *rctx, eTokenType op);
	void GiveNullAType(asCExprContext *ctx, const asCDataType &to);
	asCTypeInfo *ResultClass(int funcId, asCArray<asCExprContext*> &args);
	asUINT Handicap(int funcId);
<old>]])

    # A struct's method is a function with the reference parameter `this`, and may return that.
    uthunk_edit_angelscript(as_compiler.cpp 1 "			if( (expr.type.isVariable && !(expr.type.stackOffset == 0 && outFunc->objectType))" [[
			const sVariable *param = expr.type.isVariable && expr.type.stackOffset <= 0 ? variables->GetVariableByOffset(expr.type.stackOffset) : 0;
			const bool isCallers = param && param->type.IsReference() && param->type.IsObject() && !param->type.IsObjectHandle();
			if( (expr.type.isVariable && !isCallers)]])

    # Local references.
    uthunk_edit_angelscript(as_parser.cpp 1 "	node->AddChildLast(ParseType(true, false, !isClassProp));\n" [[<old>
	GetToken(&t);
	if( t.type == ttAmp && !isClassProp && !isGlobalVar ) node->tokenType = ttAmp;
	else RewindTo(&t);
]])
    uthunk_edit_angelscript(as_compiler.cpp 1
        "CreateDataTypeFromNode(decl->firstChild, script, outFunc->nameSpace, false, outFunc->objectType);\n"
        "<old>	if( CompileReference(decl, type, bc) ) return;\n")
    uthunk_edit_angelscript(as_compiler.cpp 1 "			if( !v->type.IsObjectHandle() )\n" [[
			if( v->type.IsReference() && v->type.IsObjectHandle() && v->stackOffset > 0 )
				ctx->type.isVariable = false;
<old>]])
    # A left operand is copied if the right one runs anything, so that no temporary holds an element's address.
    uthunk_edit_angelscript(as_compiler.cpp 1 "if (engine->ep.allowUnsafeReferences && lctx->type.dataType.IsObject()"
        "<old> && rctx->bc.IsSimpleExpression() && !rctx->property_get")
    uthunk_edit_angelscript(as_compiler.cpp 1 "		else if( refType == asTM_INOUTREF )\n		{\n"
        "<old>			if( !CanBeWrittenThrough(param, ctx, node) ) return -1;\n")

    # Members: who may use them, and accessors with default arguments and with numbers of two widths.
    uthunk_edit_angelscript(as_compiler.cpp 1 "	else if( op == ttDot )\n	{\n" [[<old>
		asCString member;
		if( !PrepareMember(node, ctx, member) ) return -1;
]])
    uthunk_edit_angelscript(as_compiler.cpp 1
        "asCString name(&script->code[node->firstChild->tokenPos], node->firstChild->tokenLength);\n\n			if( ctx->type.dataType.IsObject() )"
        "asCString name = member;\n\n			if( ctx->type.dataType.IsObject() )")
    uthunk_edit_angelscript(as_compiler.cpp 2 "(int)f->parameterTypes.GetLength() == (arg?1:0)"
        "FitsAccessor(f, name, arg != 0, 0)")
    uthunk_edit_angelscript(as_compiler.cpp 2 "(int)f->parameterTypes.GetLength() == (arg?2:1)"
        "FitsAccessor(f, name, arg != 0, 1)")
    uthunk_edit_angelscript(as_compiler.cpp 1 "	if( getId && setId )\n" "	if( false )\n")
    uthunk_edit_angelscript(as_compiler.cpp 1 "		if( setId )\n" "		if( !getId )\n")
    foreach(way get set)
        uthunk_edit_angelscript(as_compiler.cpp 1 "MakeFunctionCall(ctx, ctx->property_${way}, func->objectType, args, node)"
            "CallAccessor(ctx, ctx->property_${way}, args, node)")
    endforeach()

    # Objects are compared by identity, and convert to and from what points at them.
    uthunk_edit_angelscript(as_compiler.cpp 1 [[
	if( lctx->type.isExplicitHandle || rctx->type.isExplicitHandle ||
		lctx->type.IsNullConstant() || rctx->type.IsNullConstant() ||
]] "	if( ComparesHandles(lctx, rctx, op) ||\n")
    uthunk_edit_angelscript(as_compiler.cpp 1 "	asCDataType param = *paramType;\n" "<old>	GiveNullAType(ctx, param);\n")
    uthunk_edit_angelscript(as_compiler.cpp 1 "	asUINT cost = ImplicitConvObjectRef(" "	GiveNullAType(ctx, to);\n<old>")
    uthunk_edit_angelscript(as_compiler.cpp 1
        "				if( func->name == \"opImplConv\" &&\n					func->returnType.GetTypeInfo() == to.GetTypeInfo() &&"
        "				if( func->name == \"opImplConv\" && func->returnType.GetTypeInfo() &&\n					func->returnType.GetTypeInfo()->DerivesFrom(to.GetTypeInfo()) &&")
    uthunk_edit_angelscript(as_compiler.cpp 1 "		cost = ImplicitConvObjectValue(ctx, to, node, convType, generateCode);\n"
        [[<old>
		if( ctx->type.dataType.GetTypeInfo() && ctx->type.dataType.GetTypeInfo()->DerivesFrom(to.GetTypeInfo()) )
			ctx->type.dataType.SetTypeInfo(to.GetTypeInfo());
]])
    uthunk_edit_angelscript(as_compiler.cpp 1
        "			int r = CompileDefaultAndNamedArgs(node, args, funcs[0], objectType, &namedArgs);\n"
        "<old>			asCTypeInfo *resultClass = r == asSUCCESS ? ResultClass(funcs[0], args) : 0;\n")
    uthunk_edit_angelscript(as_compiler.cpp 1 "args, node, false, 0, funcExpr.type.stackOffset);\n"
        "<old>				if( resultClass ) ctx->type.dataType.SetTypeInfo(resultClass);\n")

    # Overloads. The costs leave room for what breaks a tie, and losing a fraction is the last resort.
    foreach(cost "CONST_CONV            = 1" "SAME_SIZE_CONV   = 2" "DIFF_SIZE_CONV   = 3" "PRIMITIVE_SIZE_CONV   = 4"
                 "SIGNED_CONV           = 5" "FLOAT_CONV        = 6" "REF_CONV              = 7" "PRIMITIVE_CONV = 8"
                 "OBJECT_CONV        = 9" "VARIABLE_CONV         = 10")
        uthunk_edit_angelscript(as_compiler.h 1 "${cost}" "<old> * 65536")
    endforeach()
    uthunk_edit_angelscript(as_compiler.cpp 1 "	// Start by implicitly converting constant values\n" [[
	if( cost == asCC_INT_FLOAT_CONV && !to.IsFloatType() && !to.IsDoubleType() )
		cost *= 8;
	if( cost != asCC_NO_CONV && (to.IsFloatType() || to.GetSizeInMemoryBytes() < ctx->type.dataType.GetSizeInMemoryBytes()) )
		cost += 256;
<old>]])
    uthunk_edit_angelscript(as_compiler.cpp 1 "GetTypeInfo()->DerivesFrom(to.GetTypeInfo()) )\n		{\n" [[<old>
			asUINT cost = asCC_REF_CONV;
			for( asITypeInfo *up = ctx->type.dataType.GetTypeInfo(); up != to.GetTypeInfo(); up = up->GetBaseType() )
				cost += 256;
			ctx->type.dataType.SetTypeInfo(to.GetTypeInfo());
			return cost;
]])
    uthunk_edit_angelscript(as_compiler.cpp 1 "matchingFuncs[n].cost = 0;" "matchingFuncs[n].cost = Handicap(funcs[n]);")

    file(GLOB files RELATIVE "${UTHUNK_ANGELSCRIPT_DIR}/angelscript" "${UTHUNK_ANGELSCRIPT_DIR}/angelscript/source/*.h"
         "${UTHUNK_ANGELSCRIPT_DIR}/angelscript/source/*.cpp" "${UTHUNK_ANGELSCRIPT_DIR}/angelscript/include/*.h")
    file(MAKE_DIRECTORY "${folder}/source" "${folder}/include")
    foreach(file IN LISTS files)
        cmake_path(GET file FILENAME name)
        set(original "${UTHUNK_ANGELSCRIPT_DIR}/angelscript/${file}")
        if(DEFINED text_of_${name})
            set(original "${folder}/${file}.new")
            file(WRITE "${original}" "${text_of_${name}}")
        endif()
        file(COPY_FILE "${original}" "${folder}/${file}" ONLY_IF_DIFFERENT)
    endforeach()
endfunction()
