"""The teacher: a pretrained encoder that sees the lexicon's hints, under the reader's own network."""

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

from rxpulse_ml.story.training.network import Batch, Logits, Tagger


class Teacher(Tagger):
    def __init__(self, vectors: Tensor, concepts: int, encoder_name: str) -> None:
        # On a CPU, dropout and the fused attention's backward pass would each cost a third of the time.
        encoder = AutoModel.from_pretrained(
            encoder_name, hidden_dropout_prob=0, attention_probs_dropout_prob=0, attn_implementation="eager"
        )
        super().__init__(vectors, concepts, encoder.config.hidden_size)
        self.tokenizer = AutoTokenizer.from_pretrained(encoder_name)
        self.tokenizer.pad_token_id = encoder.config.pad_token_id
        self.encoder = encoder
        self.encoder.get_input_embeddings().requires_grad_(False)
        self.to_pieces = nn.Linear(self.width, encoder.config.hidden_size, bias=False)
        nn.init.zeros_(self.to_pieces.weight)
        self.norm = nn.LayerNorm(encoder.config.hidden_size)

    def read(self, batch: Batch, dropout: float = 0) -> Logits:
        pieces = self.tokenizer(
            list(batch.texts), padding=True, truncation=True, return_offsets_mapping=True, return_tensors="np"
        )
        word_of_piece = np.zeros(pieces["input_ids"].shape, np.int64)
        piece_of_word = np.zeros((len(batch.texts), batch.rows.shape[1]), np.int64)
        for row, inputs in enumerate(batch.inputs):
            starts, ends = pieces["offset_mapping"][row].T
            word_of_piece[row] = np.searchsorted(inputs.edges[1::2], starts, "right")
            inner = ends[: pieces["attention_mask"][row].sum() - 1]
            piece_of_word[row, : len(inputs.words)] = np.searchsorted(inner, inputs.edges[:-1:2], "right")
        ids, mask, to_word, to_piece = (
            torch.from_numpy(array).to(batch.rows.device)
            for array in (pieces["input_ids"], pieces["attention_mask"], word_of_piece, piece_of_word)
        )
        texts = torch.arange(len(ids), device=ids.device)
        embedded = self.embed(batch.rows, batch.context)
        # Scaled to the encoder's own embeddings, which are small.
        hints = 0.02 * self.to_pieces(embedded)[to_word, texts[:, None]]
        embeds = self.encoder.get_input_embeddings()(ids).add(hints).to(self.encoder.dtype)
        states = self.encoder(inputs_embeds=embeds, attention_mask=mask).last_hidden_state
        read = self.norm(states[texts, to_piece.T].float())
        return self.tag(torch.cat([embedded, 0.5 * read], dim=2), batch.rows, dropout)

    def student(self) -> Tagger:
        """This network without its encoder: a better start than random weights."""
        student = Tagger(self.words.weight.detach(), self.concept_hints.num_embeddings - 1)
        own = self.state_dict()
        # The encoder's states come last wherever a layer takes them.
        student.load_state_dict(
            {name: own[name][..., : one.shape[-1]] for name, one in student.state_dict().items()}
        )
        return student
