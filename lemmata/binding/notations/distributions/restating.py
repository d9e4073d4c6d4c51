"""A formula or a mass in the place of each call, and a total for each sum or integral with no bounds."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from lemmata.binding.notations.distributions import calls, nodes
from lemmata.binding.notations.distributions.calls import RUNNING, is_call
from lemmata.binding.notations.distributions.decisions import Return
from lemmata.binding.notations.distributions.factors import Distribution, Factor
from lemmata.binding.notations.distributions.indices import Unfit, letters_of_indices
from lemmata.binding.notations.distributions.operators import Divergence, Mean
from lemmata.binding.notations.distributions.signatures import Place, Signature
from lemmata.binding.notations.distributions.spaces import summed_variables
from lemmata.binding.notations.distributions.survey import Survey, without_constant
from lemmata.syntax import clauses as c
from lemmata.syntax import trees
from lemmata.syntax.templates import filled, replaced, rewritten
from lemmata.syntax.tree import EMPTY, Apply, Big, Hole, Integral, Name, Node, Relation, Sup, is_a, joined

_DEEPEST = 12  # of formulas within formulas


class Restating:
    def __init__(self, survey: Survey, running: Node) -> None:
        """`running` is a letter that is free to be the index of runs."""
        self.survey, self.running, self.depth = survey, running, 0
        self.joint = cache(self._joint)
        self.used: set[str] = set()  # the distributions that some mass is of

    def restated(self, tree: Node) -> Node:
        return rewritten(tree, self._change)

    def _change(self, node: Node) -> Node | None:
        self.depth += 1
        try:
            if self.depth > _DEEPEST:
                raise Unfit("densities that are not defined by each other")
            return self._changed(node)
        except Unfit as unfit:
            return Hole(unfit.args[0]).at(node)
        finally:
            self.depth -= 1

    def _changed(self, node: Node) -> Node | None:
        names = self.survey.names
        if is_call(node, names):
            stated = self._formula(node)
            if stated and self._update(node):
                return self._normalised(stated.signature, stated.formula)
            return (
                _factor(self.restated(stated.formula))
                if stated and not stated.is_proportional
                else self._mass(node)
            )
        if is_call(calls.logged(node), names) and (update := self._update(calls.logged(node))):
            return filled("(a + C)", node, a=self.restated(update), C=Name("const@").at(node))
        if isinstance(node, Mean):
            return self._mean(*node.args)
        if isinstance(node, Return):
            reward, step, now, later, state, discount = node.args
            states = (
                self._setting(Place(x, x, (), each))
                for each in (now, later)
                for x in [self.survey.slots.letter(each)]
            )
            parts = (self.restated(reward), self.restated(step), *states, self.restated(state), discount)
            return nodes.Discounted("", parts).at(node)
        if isinstance(node, Divergence):
            first, second = map(self._law, node.args)
            ratio = filled(r"\log(\frac{a}{b})", node, a=node.args[0], b=node.args[1])
            return (
                joined(nodes.Apart, [first, second]) if first and second else self._mean(node.args[0], ratio)
            )
        if (
            isinstance(node, Integral)
            and not node.below
            and (places := self._running(node.variables, node.body))
        ):
            return self._over("sum", places, self.restated(node.body))
        if (
            is_a(node, Big, "sum", "max", "min")
            and (places := self._running(summed_variables(node), node.body))
            and (node.text == "sum" or not any(self._is_parameter(each.letter) for each in places))
        ):
            return self._over(node.text, places, self.restated(node.body))
        return None

    def _update(self, call: Node) -> Node:
        """What a given says that the logarithm of a density is, up to a constant. Or EMPTY."""
        stated = self._formula(call)
        is_so = (
            stated
            and stated.is_proportional
            and self._is_plain(stated.signature)
            and stated.signature.name[0] == "q"
        )
        return _exponent(stated.formula) if stated and is_so else EMPTY

    def _is_parameter(self, letter: str) -> bool:
        own = self.survey.distributions.values()
        return (
            len(letter) > 1
            or any(letter in each.fixed for each in own)
            or self.survey.spaces.of(letter).text in ("law", "line")
        )

    def _formula(self, call: Node) -> Factor | None:
        signature = self.survey.signature(call)
        return self.survey.distribution(signature.name).formula(signature)

    def _law(self, density: Node) -> Node:
        """The named law that a density is given to be, or EMPTY."""
        if is_call(density, self.survey.names) and (stated := self._formula(density)):
            is_own = calls.is_law(law := stated.formula) and not stated.is_proportional
            is_own = is_own and c.parameters_of(law)[:1] == [each.value for each in stated.signature.subjects]
            return self.restated(law) if is_own else EMPTY
        return self.restated(density) if calls.is_law(density) else EMPTY

    def _mean(self, weight: Node, body: Node) -> Node:
        if law := self._law(weight):
            return joined(nodes.Under, [self.restated(body), law])
        names = self.survey.names
        if is_call(weight, names) and (stated := self._formula(weight)) and not stated.is_proportional:
            parts = trees.factors(stated.formula)
            if len(parts) > 1 and all(is_call(each, names) and not calls.sides(each)[1] for each in parts):  # type: ignore[arg-type]
                for part in parts:
                    body = joined(Mean, [part, body])
                return self.restated(body)
        places = [x for each in calls.calls_in(weight, names) for x in self.survey.signature(each).subjects]
        product = filled(r"a \cdot (b)", body, a=_factor(self.restated(weight)), b=self.restated(body))
        return self._over("sum", list(dict.fromkeys(places)), product)

    def _running(self, variables: Sequence[Node], body: Node) -> list[Place]:
        """The slots whose values an operator runs over, if that is what all its variables are."""
        slots, known = self.survey.slots, self.survey.spaces.places
        found: list[Place] = []
        for argument in calls.arguments(variables):
            letter, value = slots.letter(argument.variable), argument.variable
            inside = [
                self.survey.signature(x)
                for x in calls.calls_in(body, self.survey.names)
                if x in self.survey.calls
            ]
            valued = [x for x in (*(y for each in inside for y in each.places), *known) if x.value == value]
            is_index = any(value in letters_of_indices(x.value) for x in known)
            if valued and not is_index:
                found.append(replace(valued[0], indices=()))
            elif is_index or not any(x.letter == letter for x in known):
                return []
            else:
                found += (
                    slots.spread(argument) if slots.is_family(letter) else [Place(letter, letter, (), value)]
                )
        return found

    def _over(self, operator: str, places: Sequence[Place], body: Node) -> Node:
        for place in reversed(places):
            if not c.is_variable(c.unsquared(place.value)):
                raise Unfit("a variable to sum over")
            if isinstance(place.value, Name) and place.value in letters_of_indices(body):
                body = nodes.indexed(body, place.value, self.survey.spaces.ends(place.letter))
            body = joined(nodes.Over, [body, self._setting(place)], operator)
        return body

    def _setting(self, place: Place) -> Node:
        parts = [replaced(x, {RUNNING: self.running}) for x in (place.value, *place.indices)]
        setting = nodes.Setting(place.name, (self.survey.spaces.of(place.letter), *parts)).at(place.value)
        return joined(nodes.Run, [*place.run, nodes.indexed(setting, self.running)]) if place.run else setting

    def _settings(self, places: Sequence[Place]) -> Node:
        return nodes.Parts("", tuple(map(self._setting, places)))

    def _mass(self, node: Node) -> Node:
        signature = self.survey.signature(node)
        own = self.survey.distribution(signature.name)
        known = {each.name for each in signature.places}
        if not known <= {x.name for each in own.uses for x in each.places}:
            raise Unfit("a density of the variables that the other formulas have")
        roots = {
            x.name: x for each in reversed(self._signatures(own)) for x in each.given if x.name in own.roots
        }
        implied = [place for name, place in sorted(roots.items()) if name not in known]
        groups = (signature.subjects, signature.conditions, signature.parameters, implied)
        self.used.add(own.name)
        return nodes.Mass(
            own.name.partition("#")[0], (*map(self._settings, groups), self.joint(own.name))
        ).at(node)

    def _signatures(self, own: Distribution) -> list[Signature]:
        """With those first whose values are plain letters."""
        stated = [*own.formulas, *(x for joint, parts in own.products for x in (joint, *parts))]
        found = [*(each.signature for each in stated), *own.uses]
        return sorted(found, key=lambda each: any(x.value.args for x in each.given if not x.indices))

    def _joint(self, name: str) -> Node:
        own = self.survey.distribution(name)
        return nodes.Parts("", tuple(self._factor(own, at, each) for at, each in enumerate(own.factors())))

    def _factor(self, own: Distribution, number: int, factor: Factor) -> Node:
        signature, spaces = factor.signature, self.survey.spaces
        parents = list(signature.given)
        if factor.formula:
            formula, text = self.restated(factor.formula), "propto" if factor.is_proportional else "="
            roots = {x.name: x for each in self._signatures(own) for x in each.given if x.name in own.roots}
            used = set(c.variables(factor.formula))
            parents += [x for x in roots.values() if x.value in used and x.name not in factor.parents]
            for place in signature.places:
                if place.value in letters_of_indices(factor.formula):
                    formula = nodes.indexed(formula, place.value, spaces.ends(place.letter))
        else:
            # The factors of an approximation differ, and those of a model are one function of their values.
            letters = [each for each, _, _ in factor.runs] * own.name.startswith("q")
            formula, text = nodes.Parts("", tuple(letters)), f"{own.name} {number}"
        node: Node = nodes.Factor(
            text, (self._settings(signature.subjects), self._settings(parents), formula)
        )
        for letter, lower, upper in reversed(factor.runs):
            node = nodes.Run("", (lower, upper, nodes.indexed(node, letter)))
        return node.at(signature.subjects[0].value)

    def _is_plain(self, signature: Signature) -> bool:
        """Whether its subjects are whole variables that can move freely."""
        spaces = self.survey.spaces
        return all(
            not x.indices and spaces.of(x.letter).text not in ("set", "discrete") for x in signature.subjects
        )

    def claim(self, statement: Node) -> list[Node]:
        """A relation up to a constant or a factor is one in the subjects of the density that opens it."""
        if not isinstance(statement, Relation):
            return [self.restated(statement)]
        try:
            return self._up_to_a_constant(statement) or [self.restated(statement)]
        except Unfit as unfit:
            return [statement.with_args(Hole(unfit.args[0]).at(statement), *statement.args[1:])]

    def _up_to_a_constant(self, chain: Relation) -> list[Node]:
        logged = calls.logged(chain.left)
        if not is_call(density := logged or chain.left, self.survey.names):
            return []
        signature, stated = self.survey.signature(density), self._formula(density)
        is_unscaled = stated is not None and stated.is_proportional
        last = chain.last
        if logged and set(c.signs(chain)) == {"="} and any(map(without_constant, chain.sides)):
            others = [filled("e^{a}", x, a=without_constant(x) or x) for x in chain.sides[1:]]
        elif not logged and set(c.signs(chain)) == {"propto"}:
            others = list(chain.sides[1:])
        elif not logged and c.is_link(chain, "=") and calls.is_law(last) and len(signature.subjects) == 1:
            others = [calls.with_point(last, signature.subjects[0].value)]
            if not is_unscaled or not self._is_plain(signature):
                return [self.restated(chain.with_args(density, chain.sign, others[0]))]
        else:
            return []
        if self._is_plain(signature):
            left = self.restated(stated.formula if stated else density)
            values = tuple(each.value for each in signature.subjects)
            signs = [nodes.Varying("propto", values).at(each) for each in chain.signs]
            return [c.relation(left, sign, self.restated(x)) for sign, x in zip(signs, others, strict=True)]
        return [
            c.relation(
                self.restated(density), sign.with_text("=").with_args(), self._normalised(signature, x)
            )
            for sign, x in zip(chain.signs, others, strict=True)
        ]

    def _normalised(self, signature: Signature, formula: Node) -> Node:
        """With the factor that a proportionality leaves open written out."""
        formula = self.restated(formula)
        return filled(r"\frac{a}{b}", formula, a=formula, b=self._over("sum", signature.subjects, formula))


def _factor(node: Node) -> Node:
    return node if isinstance(node, nodes.Mass | Apply) else trees.grouped(node)


def _exponent(formula: Node) -> Node:
    return formula.script if isinstance(formula, Sup) and is_a(formula.base, Name, "e") else EMPTY
