"""The Adam, Muon and SOAP updates of a group of parameters.

torch's optimiser classes take a second to import, and treat one matrix at a time. Here all state
is in tensors that exist from the start, as a CUDA graph needs.
"""

import math
from collections.abc import Iterable

import torch
from torch.optim.adam import adam

from bigmost.config.recipe import Training

MUON_MOMENTUM = 0.95
NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)
NEWTON_SCHULZ_STEPS = 5

SOAP_BETAS = (0.9, 0.99)
MIN_BASIS_UPDATE_INTERVAL = 20


class UpdateRule:
    state: list[torch.Tensor]

    def __init__(self, parameters: list[torch.Tensor], training: Training) -> None:
        self.parameters, self.training = parameters, training

    def step(self, gradients: list[torch.Tensor], rate: torch.Tensor) -> None:
        raise NotImplementedError

    def finish_step(self) -> None:
        """Do the work after a step that a CUDA graph cannot capture."""


class Adam(UpdateRule):
    def __init__(
        self,
        parameters: list[torch.Tensor],
        training: Training,
        betas: tuple[float, float] = (0.9, 0.999),
    ) -> None:
        super().__init__(parameters, training)
        self.betas = betas
        self.means = [torch.zeros_like(each) for each in parameters]
        self.squares = [torch.zeros_like(each) for each in parameters]
        self.steps = [each.new_zeros(()) for each in parameters]
        self.state = [*self.means, *self.squares, *self.steps]

    def step(self, gradients: list[torch.Tensor], rate: torch.Tensor) -> None:
        adam(
            self.parameters,
            [each.contiguous() for each in gradients],
            self.means,
            self.squares,
            [],
            self.steps,
            fused=True,
            capturable=rate.is_cuda,
            decoupled_weight_decay=self.training.optimiser != "adam",
            amsgrad=False,
            beta1=self.betas[0],
            beta2=self.betas[1],
            lr=rate,
            weight_decay=self.training.weight_decay,
            eps=1e-8,
            maximize=False,
        )


class MatrixRule(UpdateRule):
    """For matrices of one shape, which are stacked and treated together."""

    def __init__(self, parameters: list[torch.Tensor], training: Training) -> None:
        super().__init__(parameters, training)
        self.shape = len(parameters), *parameters[0].shape

    def compute_update(self, gradients: torch.Tensor, rate: torch.Tensor) -> torch.Tensor:
        """Return the update to subtract from the matrices."""
        raise NotImplementedError

    def step(self, gradients: list[torch.Tensor], rate: torch.Tensor) -> None:
        decay_factor = 1 - rate * self.training.weight_decay
        descent = self.compute_update(torch.stack(gradients), rate)
        for matrix, update in zip(self.parameters, descent, strict=True):
            matrix.mul_(decay_factor).sub_(update)


class Muon(MatrixRule):
    """Jordan et al. (2024), with Nesterov momentum, and updates at AdamW's scale."""

    def __init__(self, parameters: list[torch.Tensor], training: Training) -> None:
        super().__init__(parameters, training)
        self.momenta = parameters[0].new_zeros(self.shape)
        self.state = [self.momenta]

    def compute_update(self, gradients: torch.Tensor, rate: torch.Tensor) -> torch.Tensor:
        self.momenta.lerp_(gradients, 1 - MUON_MOMENTUM)
        updates = _orthogonalise_matrices(gradients.lerp_(self.momenta, MUON_MOMENTUM)).float()
        return updates.mul_(rate * (0.2 * math.sqrt(max(self.shape[1:]))))


def _orthogonalise_matrices(matrices: torch.Tensor) -> torch.Tensor:
    """Bring the singular values of each matrix near 1."""
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonalise_matrices(matrices.mT).mT
    a, b, c = NEWTON_SCHULZ
    wide = matrices / matrices.norm(dim=(1, 2), keepdim=True).clamp_min(1e-7)
    wide = wide if wide.is_cpu else wide.bfloat16()  # most CPUs emulate bfloat16, very slowly
    for _ in range(NEWTON_SCHULZ_STEPS):
        gram = wide @ wide.mT
        wide = torch.baddbmm(wide, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), wide, beta=a)
    return wide


class Soap(MatrixRule):
    """Vyas et al. (2024): Adam, in the eigenbases of the gradients' rows and columns."""

    def __init__(self, parameters: list[torch.Tensor], training: Training) -> None:
        super().__init__(parameters, training)
        self.rotated_step = parameters[0].new_zeros(self.shape)
        self.adam = Adam([self.rotated_step], training, SOAP_BETAS)
        self.bases = {
            axis: torch.eye(length, device=parameters[0].device).repeat(len(parameters), 1, 1)
            for axis, length in enumerate(self.shape)
            if axis and length <= training.max_rotated_dimension
        }
        """By axis, with an eigenvector in each column."""
        self.products = {axis: torch.zeros_like(basis) for axis, basis in self.bases.items()}
        self.step_count = torch.tensor(0)  # on the CPU, so reading it does not synchronise
        self.state = [
            *self.adam.state,
            *self.bases.values(),
            *self.products.values(),
            self.step_count,
        ]

    def compute_update(self, gradients: torch.Tensor, rate: torch.Tensor) -> torch.Tensor:
        for axis, product in self.products.items():
            vectors = gradients.movedim(axis, 1)
            product.baddbmm_(vectors, vectors.mT, beta=SOAP_BETAS[1])
        self.rotated_step.zero_()
        self.adam.step([_rotate_matrices(gradients, self.bases.items())], rate)
        return _rotate_matrices(
            -self.rotated_step, ((axis, each.mT) for axis, each in self.bases.items())
        )

    def finish_step(self) -> None:
        step_count = int(self.step_count.add_(1))
        # Larger eigendecompositions are amortised over more steps.
        interval = max(MIN_BASIS_UPDATE_INTERVAL, self.training.max_rotated_dimension // 8)
        # The first steps change the eigenvectors most.
        if step_count % min(interval, 2 ** (step_count.bit_length() - 1)):
            return
        (mean,), (square,) = self.adam.means, self.adam.squares
        for axis, basis in self.bases.items():
            # Divergence should raise the loss check's error, not LAPACK's.
            new = torch.linalg.eigh(self.products[axis].nan_to_num().double())[1].float()
            change = basis.mT @ new
            mean.copy_(_rotate_matrices(mean, [(axis, change)]))
            square.copy_(_rotate_matrices(square, [(axis, change.square())]))
            basis.copy_(new)


def _rotate_matrices(
    matrices: torch.Tensor, bases: Iterable[tuple[int, torch.Tensor]]
) -> torch.Tensor:
    for axis, basis in bases:
        matrices = basis.mT @ matrices if axis == 1 else matrices @ basis
    return matrices
