"""Typed attributes that live in a parameter node, so that they are saved and cleared with the scene."""

from functools import cached_property
from typing import Any, Generic, Protocol, TypeVar

from pydantic import ConfigDict, TypeAdapter

from RectalRadiomicsLib.scene.nodes.volumes import Node

T = TypeVar("T")

KEEPING_NAN = ConfigDict(ser_json_inf_nan="constants")


class Owner(Protocol):
    """What has such attributes. Each is kept under its own name, after the owner's prefix."""

    prefix: str

    @property
    def node(self) -> Node: ...


class Stored(Generic[T]):
    """A value of one type, as JSON in a parameter. Each reading gives a copy, so a change must be assigned."""

    def __init__(self, kind: Any, default: T) -> None:
        self._kind = kind
        self._default = default

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    @cached_property
    def _adapter(self) -> TypeAdapter[T]:
        return TypeAdapter(self._kind)

    def __get__(self, owner: Owner, kind: type) -> T:
        text = owner.node.GetParameter(owner.prefix + self._name)
        return self._adapter.validate_json(text or self._adapter.dump_json(self._default))

    def __set__(self, owner: Owner, value: T) -> None:
        if value == self._default:
            owner.node.UnsetParameter(owner.prefix + self._name)
        else:
            text = self._adapter.dump_json(value, warnings="error").decode()
            owner.node.SetParameter(owner.prefix + self._name, text)


class Referenced:
    """Another node. Slicer keeps the reference right when it renumbers the nodes of an imported scene."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, owner: Owner, kind: type) -> Node | None:
        return owner.node.GetNodeReference(owner.prefix + self._name)

    def __set__(self, owner: Owner, node: Node | None) -> None:
        refer(owner.node, owner.prefix + self._name, node)


def refer(parameters: Node, role: str, node: Node | None) -> None:
    if parameters.GetNodeReference(role) is node:
        return
    parameters.SetNodeReferenceID(role, node and node.GetID())
    parameters.Modified()


def rolesOf(parameters: Node) -> tuple[str, ...]:
    return tuple(map(parameters.GetNthNodeReferenceRole, range(parameters.GetNumberOfNodeReferenceRoles())))
